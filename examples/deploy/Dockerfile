# Copy this into a project that has tickbook among its dependencies, beside its tickbook.config.ts.
FROM node:22-slim

WORKDIR /app
COPY package.json package-lock.json *.tgz ./
RUN npm ci --omit=dev
COPY . .

# Holds the embedded database where DATABASE_URL is not set.
RUN install --directory --owner node .tickbook
VOLUME /app/.tickbook
USER node

# Any address but loopback needs an account: give the first start TICKBOOK_ADMIN_EMAIL and TICKBOOK_ADMIN_PASSWORD.
ENV TICKBOOK_HOST=0.0.0.0
EXPOSE 3000

HEALTHCHECK --start-period=30s CMD ["node", "-e", "fetch('http://127.0.0.1:3000/api/health').then((r) => process.exit(r.ok ? 0 : 1))"]

# Not through npx, which would stand between Docker's signals and the node.
ENTRYPOINT ["node_modules/.bin/tickbook"]
CMD ["start"]

/** Next.js adds the base path to its own links. A request, a plain link or a whole load needs it from here. */
export function withBasePath(path: string): string {
  return (document.documentElement.dataset.basePath ?? "") + path;
}

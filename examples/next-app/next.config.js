module.exports = { serverExternalPackages: ["tickbook"] };

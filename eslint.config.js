import js from "@eslint/js";
import globals from "globals";

// The extension's pages load shared/errors.js as a plain script.
const shared = { messageOf: false };

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, ...globals.webextensions, ...shared } },
    rules: { eqeqeq: "error", "prefer-const": "error" },
  },
  {
    // Content scripts cannot be modules. They share one scope, whose names tsc checks.
    files: ["extension/content/*.js", "extension/shared/errors.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-undef": "off", "no-redeclare": ["error", { builtinGlobals: false }] },
  },
];

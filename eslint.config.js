import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, ...globals.webextensions } },
    rules: { eqeqeq: "error", "prefer-const": "error" },
  },
  {
    // Content scripts cannot be modules. They share one scope, whose names tsc checks.
    files: ["extension/content/*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-undef": "off" },
  },
];

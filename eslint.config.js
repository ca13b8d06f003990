import js from "@eslint/js";
import globals from "globals";

// The extension's pages load shared/wording.js as a plain script.
const wording = Object.fromEntries(
  ["messageOf", "shownInPicture", "spokenText", "altText", "termText"].map((name) => [name, false]),
);

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, ...globals.webextensions, ...wording } },
    rules: { eqeqeq: "error", "prefer-const": "error" },
  },
  {
    // Content scripts cannot be modules. They share one scope, whose names tsc checks.
    files: ["extension/content/*.js", "extension/shared/wording.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-undef": "off", "no-redeclare": ["error", { builtinGlobals: false }] },
  },
];

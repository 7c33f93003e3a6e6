import js from "@eslint/js";

// TypeScript knows the browser's names, and reports any other.
export default [js.configs.recommended, { rules: { "no-undef": "off" } }];

import js from "@eslint/js";
import ts from "typescript-eslint";

export default ts.config({ ignores: ["test-results"] }, js.configs.recommended, ts.configs.recommended, {
  files: ["src/**"],
  extends: [ts.configs.recommendedTypeChecked],
  languageOptions: { parserOptions: { projectService: true } },
  rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
});

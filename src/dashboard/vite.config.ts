import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

// A test runner sets NODE_ENV, which would otherwise put React's development build in `dist`.
process.env.NODE_ENV = "production";

export default defineConfig({
  root: import.meta.dirname,
  plugins: [react()],
  build: {
    outDir: "../../dist/dashboard",
    emptyOutDir: true,
    license: { fileName: "licenses.txt" },
    // The first versions with `light-dark()` and relative colours, which the themes rest on.
    cssTarget: ["chrome123", "firefox128", "safari18"],
  },
});

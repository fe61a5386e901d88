// Runs before each of the tests and benchmarks that Emscripten builds.

// Old releases of Emscripten take Node's fetch() for a browser's, and pass it a file's path.
delete globalThis.fetch;

// Otherwise getenv() sees nothing of the real environment. ENV exists only if something calls it.
Module.preRun = () => typeof ENV === "undefined" || Object.assign(ENV, process.env);

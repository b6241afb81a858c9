/* module.h: what a shared library defines to stand in for a program (process.h). */
#pragma once

/* The exit status of a module that cannot be loaded, or does not take the work. */
enum { MODULE_DECLINED = 126 };

#ifdef __cplusplus
extern "C" {
#endif

/* As `main`, but nothing is flushed or destroyed when it returns. */
__attribute__((visibility("default"))) int module_main(int argc, char **argv);

#ifdef __cplusplus
}
#endif

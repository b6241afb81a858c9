/* module.h: what a shared library defines to stand in for a program (process.h). */
#pragma once

/* Exit statuses. 1 is left to libraries that give up. */
enum {                     // NOLINT(performance-enum-size): C17 cannot give it a type
    MODULE_BAD_INPUT = 3,  /* it did its work, and has printed what is wrong */
    MODULE_DECLINED = 126, /* it cannot be loaded, or does not take the work */
};

#ifdef __cplusplus
extern "C" {
#endif

/* As `main`, but nothing is flushed or destroyed when it returns. */
__attribute__((visibility("default"))) int module_main(int argc, char **argv);

#ifdef __cplusplus
}
#endif

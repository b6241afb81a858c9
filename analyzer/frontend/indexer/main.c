/* rafter-index CLANG_ARGUMENTS...: prints the index of one translation unit, for Rafter to read. It is also the module
 * rafter-index.so. */
#include "analyzer/frontend/indexer/write.h"
#include "analyzer/system/module.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int module_main(int argc, char **argv) {
    CXTranslationUnit unit = NULL;
    argv[0] = RAFTER_CLANG; /* so that the same headers are found */
    if (clang_parseTranslationUnit2FullArgv(clang_createIndex(0, 0), NULL, (const char *const *)argv, argc, NULL, 0,
                                            CXTranslationUnit_DetailedPreprocessingRecord, &unit) != CXError_Success) {
        fputs("rafter-index: libclang cannot parse this; the program is meant to be run by rafter\n", stderr);
        return EXIT_FAILURE;
    }
    return index_write(unit, STDOUT_FILENO) ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Taking libclang down in order would only cost time. */
int main(int argc, char **argv) { _exit(module_main(argc, argv)); }

#include "analyzer/frontend/clang/clang.h"

#include "analyzer/frontend/clang/compile.h"
#include "analyzer/frontend/clang/diagnosis.h"
#include "analyzer/frontend/clang/stand_ins.h"
#include "analyzer/frontend/clang/toolchain.h"
#include "analyzer/frontend/driver/arguments.h"
#include "models/base/text.h"

#include <string.h>

const char *clang_program(void) { return RAFTER_CLANG; }

static bool has_c_name(const char *path) {
    return argument_matches(path, "*.c *.i") || argument_matches(path, clang_c_driver.headers);
}

/* A C++ compiler reads C files as C++. */
static bool takes_cpp(const char *path, const char *compiler) {
    if (has_c_name(path))
        return compiler && argument_matches(path_name(compiler), "*++* *cxx* *CC* *icpx* *icpc*");
    return argument_matches(path, "*.cc *.cpp *.cxx *.c++ *.C *.CC *.CPP *.cp *.ii *.ino") ||
           argument_matches(path, clang_cpp_driver.headers);
}

static bool takes_c(const char *path, const char *compiler) { return has_c_name(path) && !takes_cpp(path, compiler); }

/* Flags for a mixed project name one standard, which files of the other language must not get. */
static void drop_other_standards(Arena *arena, Flags *flags, bool is_cpp) {
    StringList kept = {0};
    VEC_EACH (flag, flags->kept)
        if (!text_starts_with(*flag, "-std=") || (strstr(*flag, "++") != NULL) == is_cpp)
            VEC_PUSH(arena, kept, *flag);
    flags->kept = kept;
}

/* A real build that does not ask for OpenMP runs without it. With no build to go by, pragmas mean what they say. */
static void configure(Arena *arena, const GivenFlags *given, Compilation *compilation) {
    bool is_cpp = compilation->driver != &clang_c_driver;
    Flags flags = {.openmp = given->compiler ? OPENMP_OFF : OPENMP_UNSAID};
    flags_add_harmless(arena, &flags, &given->build, given->build_folder);
    flags_add_harmless(arena, &flags, &given->config, given->config_folder);
    flags_add_typed(arena, &flags, &given->typed);
    drop_other_standards(arena, &flags, is_cpp);
    toolchain_complete(arena, &flags, given->compiler, is_cpp);
    if (flags.openmp == OPENMP_ON) /* 4.5, as in GCC: for later versions, omp.h needs the pragmas to work */
        VEC_PUSH(arena, flags.kept, "-D_OPENMP=201511");
    compilation->flags = flags.kept;
    compilation->dropped = flags.dropped;
    compilation->openmp = flags.openmp;
    compilation->reorder = flags.reorder;
    compilation->has_stand_ins = is_cpp;
}

static bool takes_cuda(const char *path, const char *compiler) {
    (void)compiler;
    return argument_matches(path, "*.cu *.cuh");
}

/* No toolkit is looked for, even if one is installed. Without `-funroll-loops`, every loop would be marked as not to be
 * unrolled. */
static void configure_cuda(Arena *arena, const GivenFlags *given, Compilation *compilation) {
    static const char *const device_side[] = {"--cuda-device-only",
                                              "-nocudainc",
                                              "-nocudalib",
                                              "--cuda-path=/nonexistent",
                                              "--cuda-feature=+ptx80",
                                              "--cuda-noopt-device-debug",
                                              "-Xclang",
                                              "-target-sdk-version=12.4",
                                              "-funroll-loops"};
    configure(arena, given, compilation);
    Flags flags = {.kept = compilation->flags};
    if (!flags_value(&flags, "--cuda-gpu-arch=") && !flags_value(&flags, "--offload-arch="))
        VEC_PUSH(arena, compilation->flags, "--cuda-gpu-arch=sm_80");
    strings_append(arena, &compilation->flags, device_side, COUNT_OF(device_side));
}

static bool compile_cuda(Arena *arena, const Compilation *compilation, const StringList *optimisation,
                         Compiled *result) {
    if (!optimisation)
        return clang_compile(arena, compilation, NULL, result);
    *result = (Compiled){0};
    error_set(&result->error, (SourceLoc){.file = compilation->path}, "CUDA code can be analysed, but not run");
    return error_remedy(&result->error, "measure it with a GPU's profiler");
}

static bool amend_c(Arena *arena, const char *messages, Compilation *compilation) {
    return diagnose_drop_refused(arena, messages, &compilation->flags, &compilation->dropped);
}

/* C++20 is not the first choice because its library takes much longer to parse. */
static bool amend_cpp(Arena *arena, const char *messages, Compilation *compilation) {
    if (amend_c(arena, messages, compilation))
        return true;
    if (!flags_value(&(Flags){.kept = compilation->flags}, "-std=") && !strstr(messages, "file not found")) {
        VEC_PUSH(arena, compilation->flags, "-std=gnu++20");
        return true;
    }
    if (!compilation->has_stand_ins || compilation->driver->is_device || !stand_ins_may_explain(messages))
        return false;
    compilation->has_stand_ins = false;
    return true;
}

const Driver clang_c_driver = {.name = "C",
                               .language = "c",
                               .spellings = "c c-header cpp-output",
                               .editor_id = "c",
                               .headers = "*.h *.inc",
                               .takes = takes_c,
                               .configure = configure,
                               .compile = clang_compile,
                               .amend = amend_c,
                               .index = clang_index,
                               .compile_indexes = clang_compile_indexes};

const Driver clang_cpp_driver = {.name = "C++",
                                 .language = "c++",
                                 .spellings = "c++*",
                                 .editor_id = "cpp",
                                 .headers = "*.hh *.hpp *.hxx *.h++ *.H *.ipp *.tpp *.inl",
                                 .runtime = "-lstdc++",
                                 .has_templates = true,
                                 .takes = takes_cpp,
                                 .configure = configure,
                                 .compile = clang_compile,
                                 .amend = amend_cpp,
                                 .index = clang_index,
                                 .compile_indexes = clang_compile_indexes};

const Driver clang_cuda_driver = {.name = "CUDA",
                                  .language = "cuda",
                                  .spellings = "cuda cu",
                                  .editor_id = "cuda-cpp",
                                  .headers = "*.cuh",
                                  .has_templates = true,
                                  .is_device = true,
                                  .takes = takes_cuda,
                                  .configure = configure_cuda,
                                  .compile = compile_cuda,
                                  .amend = amend_cpp,
                                  .index = clang_index,
                                  .compile_indexes = clang_compile_indexes};

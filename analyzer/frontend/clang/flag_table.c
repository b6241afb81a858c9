#include "analyzer/frontend/clang/flag_table.h"

#include "analyzer/frontend/driver/arguments.h"
#include "models/base/text.h"

#include <stdio.h>
#include <string.h>

/* Lists of fnmatch patterns, separated by spaces. `-fx` stands for `-fno-x` too, and `-mx` for
 * `-mno-x`. */
static const char switches[] =
    "-ansi -pthread -nostdinc -nostdinc++ -nostdlibinc -undef -trigraphs -fsigned-char -funsigned-char -fshort-enums "
    "-fshort-wchar -fms-extensions -fms-compatibility -fexceptions -fcxx-exceptions -frtti -fgnu89-inline -fchar8_t "
    "-fcoroutines -fblocks -fpack-struct -flax-vector-conversions -foperator-names -faccess-control -fdeclspec "
    "-ffreestanding -fwrapv -fstrict-overflow -fstrict-aliasing -fgnu-keywords -fasm -fdollars-in-identifiers "
    "-fsized-deallocation -faligned-new -faligned-allocation -felide-constructors -fthreadsafe-statics -fenable-matrix "
    "-fdelayed-template-parsing -fdelete-null-pointer-checks -fsigned-bitfields -fexperimental-library -ffixed-point "
    /* Platforms and their features */
    "-m32 -m64 -mx32 -mthumb -marm -mcmse -msoft-float -mhard-float -mbig-endian -mlittle-endian -mms-bitfields "
    "-malign-double -mlong-double-* -mgeneral-regs-only -msse* -mssse3 -mavx -mavx2 -mavx512* -mavx10* -mavxvnni* "
    "-mavxifma -mavxneconvert -mevex512 -mfma -mfma4 -mf16c -mbmi* -mamx* -mpopcnt -mlzcnt -maes -mvaes -msha* "
    "-mpclmul "
    "-mvpclmulqdq -mgfni -mmmx -mcrc* -mcx16 -madx -mmovbe -mrdrnd -mrdseed -mxop -mxsave* -mfxsr -mprfchw -mrtm "
    "-mclflushopt -mclwb -mfsgsbase -msahf -mwaitpkg -maltivec -mvsx -mpower*-vector -mmma -msimd128 -mrelaxed-simd "
    "-mmsa -mlsx -mlasx -mvx -mzvector";

static const char unwanted[] =
    /* Output, dependency files, linking */
    "-o* -c -S -E -M -MM -MD -MMD -MP -MG -MV -M[FTQJ]* -v -l* -L* -shared -static -save-temps* -fsyntax-only -emit-* "
    /* Diagnostics and debugging */
    "-W* -pedantic* -R* -fdiagnostics* -fcolor-diagnostics -g -g[!c]* -gcolumn* -gcodeview* -f*-prefix-map=* -ftime-* "
    "-fsave-optimization-record* "
    /* Optimisation */
    "-O* -flto* -fbuiltin* -finline* -ffp-model=* -frounding-math -ftrapping-math -ffp-exception-behavior=* -fcx-* "
    "-fopenmp* -qopenmp* -fiopenmp -ffast-math -fassociative-math -funsafe-math-optimizations "
    /* Instrumentation */
    "-pg -fsanitize* -fprofile* -fcoverage* --coverage -ftest-coverage -finstrument* -ftrapv -fstack-protector* "
    "-ftrivial-auto-var-init=*";

static const char no_bearing[] =
    /* The driver and the linker */
    "-pipe -w -H -p -s -r -u -z -e -T* -pie -no-pie -rdynamic -static-* -shared-* -nostdlib -nostdlib++ -nostartfiles "
    "-nodefaultlibs -Xlinker -Xassembler -fuse-ld=* -fuse-linker-plugin --ld-path=* -rtlib=* --rtlib=* -framework "
    "--param --param=* -Qunused-arguments -no-canonical-prefixes -fcanonical-system-headers -fintegrated-* -dump* "
    "-specs=n[ao]* --specs=n[ao]* -specs=rdimon* --specs=rdimon* -specs=*/redhat-* --gcc-toolchain=* "
    "--gcc-install-dir=* --driver-mode=g* -include-pch -fpch-* -fmodules-ts -fmodule-mapper=* -fdeps-* @*.modmap "
    /* Diagnostics and debugging */
    "--serialize-diagnostics -fmessage-length=* -fmax-errors=* -ferror-limit=* -f*-backtrace-limit=* -fshow-* "
    "-fcaret-diagnostics -fansi-escape-codes -fpermissive -fanalyzer* -fopt-info* -fdump-* -fstack-usage "
    "-fcallgraph-info* -fverbose-asm -fdebug-* -fvar-tracking* -feliminate-unused-* -fstandalone-debug "
    "-flimit-debug-info -fdwarf* -frecord-* -frandom-seed=* -ffile-compilation-dir=* -fident -ftrack-macro-expansion* "
    "-finput-charset=[uU][tT][fF]-8 -fexec-charset=[uU][tT][fF]-8 -fconcepts* "
    /* Symbols, sections and calling sequences */
    "-fpic -fPIC -fpie -fPIE -fplt -fcommon -fvisibility* -f*-sections -fsemantic-interposition -f*unwind-tables "
    "-fomit-frame-pointer -momit-leaf-frame-pointer -ftls-model=* -mtls-* -fuse-cxa-atexit -fgnu-unique -faddrsig "
    "-fkeep-* -fmerge-* -fzero-initialized-in-bss -ffat-lto-objects -ffixed-[rx]* -mcmodel=* -mred-zone -mrelax "
    "-msave-restore -msmall-data-limit=* -mlong-calls -mlongcalls -mthumb-interwork -mstackrealign "
    "-m*-stack-boundary=* "
    "-mmacos*-version-min=* -mfix-* -moutline* -mfentry -masm=* -mfp16-format=ieee -mfpu=auto -mfpmath=sse -mdiv "
    "-mtp=* -mexecute-only -mpure-code -specs=picolibc* --specs=picolibc* -armpl* -fcyclomatic-complexity "
    /* Hardening */
    "-fstack-* -fcf-protection* -mbranch-protection=* -mshstk -mindirect-branch* -mfunction-return=* -mretpoline* "
    "-fzero-call-used-regs=* -fstrict-flex-arrays* -fhardened -fcheck-new "
    /* Tuning the optimiser */
    "-mtune=* -mprefer-* -mvzeroupper -mavx256-split-* -munaligned-access -mstrict-align -mrecip* -ftree-* -fipa-* "
    "-funroll-* -floop-* -fgraphite* -fvect* -fslp-* -fsimd-cost-model=* -fveclib=* -falign-* -fsched* -fgcse* "
    "-fpeel-* "
    "-fsplit-* -funswitch-* -fprefetch-* -fpredictive-* -fmodulo-sched* -fivopts -fweb -ftracer -frename-registers "
    "-freorder-* -ftoplevel-reorder -foptimize-* -fexpensive-optimizations -fdevirtualize* -fjump-tables -fpeephole* "
    "-fif-conversion* -fmove-loop-* -fvariable-expansion-* -fwhole-program* -fstrength-reduce -fpartial-inlining "
    "-fearly-inlining -flifetime-dse* -fconserve-stack -fdefer-pop -fbranch-probabilities -fauto-profile* "
    "-fstrict-volatile-bitfields -fstrict-enums -fstrict-vtable-pointers -ffinite-loops -fmath-errno -fsigned-zeros "
    "-ffinite-math-only -freciprocal-math -fsignaling-nans -fhonor-* -fapprox-func -fdenormal-fp-math=* "
    "-fexcess-precision=* -ffloat-store -fhosted -fprintf-return-value -fsimdmath";

/* Other compilers' flags, which would pass for `-o`, `-g` or `-l` with a value. */
static const char lookalikes[] = "-optf -optf=* -openmp -openmp[-:=]* -gcc-* -gxx-* -longdouble";

static const char steering[] =
    "-O -O[0-9szg] -Ofast -ffast-math -fassociative-math -funsafe-math-optimizations -freciprocal-math "
    "-ffinite-math-only -fmath-errno -fsigned-zeros -ftrapping-math -frounding-math -fapprox-func -fcx-limited-range "
    "-ffp-contract=* -ffp-model=* -ftree-vectorize -ftree-loop-vectorize "
    "-ftree-slp-vectorize -fvectorize -fslp-vectorize -fvect-cost-model=* -fsimd-cost-model=* "
    "-funroll-loops -funroll-all-loops -fpeel-loops -funswitch-loops -fsplit-loops -fpredictive-commoning -finline "
    "-finline-functions -fbuiltin -fpic -fPIC -fomit-frame-pointer -fveclib=* -mtune=* "
    "-mprefer-vector-width=* -mprefer-avx128";

enum { LONGEST_FLAG = 128 };

static const char *positive_form(const char *word, char buffer[LONGEST_FLAG]) {
    bool is_negated = text_starts_with(word, "-fno-") || text_starts_with(word, "-mno-");
    return is_negated && snprintf(buffer, LONGEST_FLAG, "%.2s%s", word, word + strlen("-fno-")) < LONGEST_FLAG ? buffer
                                                                                                               : word;
}

bool flag_steers_optimiser(const char *word) {
    char buffer[LONGEST_FLAG];
    const char *value = strchr(word, '=');
    return argument_matches(positive_form(word, buffer), steering) && (!value || argument_is_plain(value + 1));
}

FlagClass flag_class(const char *word) {
    char buffer[LONGEST_FLAG];
    word = positive_form(word, buffer);
    if (argument_matches(word, lookalikes))
        return FLAG_UNKNOWN;
    if (argument_is_plain(word) && argument_matches(word, switches))
        return FLAG_SWITCH;
    if (argument_matches(word, unwanted))
        return FLAG_UNWANTED;
    return argument_matches(word, no_bearing) ? FLAG_NO_BEARING : FLAG_UNKNOWN;
}

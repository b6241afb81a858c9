/* library.c: the C and C++ libraries' functions that copy, print, read or tell the time. */
#include "analyzer/frontend/extract/extractor.h"

#include "models/base/text.h"

#include <string.h>

typedef void LibraryHandler(Extractor *ex, KnownCall *call);

static void copy(Extractor *ex, KnownCall *call) {
    Value from = call_argument(call, 1);
    bulk_write(ex, strstr(call->symbol, "move") ? "memmove" : "memcpy", call_argument(call, 0), &from, (Value){0},
               call_argument(call, 2));
    call->result = call_argument(call, 0);
}

static void fill(Extractor *ex, KnownCall *call) {
    bulk_write(ex, "memset", call_argument(call, 0), NULL, call_argument(call, 1), call_argument(call, 2));
    call->result = call_argument(call, 0);
}

static void clear(Extractor *ex, KnownCall *call) {
    bulk_write(ex, "bzero", call_argument(call, 0), NULL, (Value){.expr = ex->zero}, call_argument(call, 1));
}

/* Gives something unknown, and changes nothing that the function can see. */
static void observe(Extractor *ex, KnownCall *call) {
    const IrType *type = call->instruction->type;
    if (!symbol_matches("__assert* abort omp_get_* is* to* __ctype_* str* llvm.*", call->symbol))
        for (int depth = 0; depth < ex->depth && !ex->probes; depth++)
            ex->loops[depth]->loop.has_effects = true;
    call->result = type->kind == IR_POINTER ? (Value){.expr = allocate_object(ex, ARRAY_HEAP, NULL)->base}
                                            : opaque_value(ex, (Value){.varies = all_open_loops(ex)}, type);
}

static void read_in(Extractor *ex, KnownCall *call) {
    for (size_t k = 0; k < call->count; k++)
        if (call->instruction->operands[k].type->kind == IR_POINTER)
            access_unknown_write(ex, call->args[k]);
    observe(ex, call);
}

/* The stream operators give back their stream. */
static void chain(Extractor *ex, KnownCall *call) {
    if (call->instruction->type->kind == IR_POINTER && call_argument(call, 0).expr)
        call->result = call->args[0];
    else
        observe(ex, call);
}

static const char *constant_text(const Extractor *ex, Value pointer) {
    const Object *object = pointer.expr && pointer.expr->kind == EXPR_BASE ? object_of(ex, pointer.expr) : NULL;
    return object && object->global ? object->global->text : NULL;
}

static void compare_text(Extractor *ex, KnownCall *call) {
    const char *a = constant_text(ex, call_argument(call, 0)), *b = constant_text(ex, call_argument(call, 1));
    int order = a && b ? strcmp(a, b) : 0;
    if (a && b)
        call->result.expr = expr_constant(ex->pool, (order > 0) - (order < 0));
    else
        observe(ex, call);
}

static void measure_text(Extractor *ex, KnownCall *call) {
    const char *text = constant_text(ex, call_argument(call, 0));
    if (text)
        call->result.expr = expr_constant(ex->pool, (int64_t)strlen(text));
    else
        observe(ex, call);
}

static void magnitude(Extractor *ex, KnownCall *call) {
    Value a = call_argument(call, 0);
    call->result = integer_operation(ex, OP_ABS, call->instruction->type, &a, 1);
    call->result.expr = a.expr ? expr_max(ex->pool, a.expr, expr_scale(ex->pool, a.expr, -1)) : NULL;
}

static void give_zero(Extractor *ex, KnownCall *call) { call->result.expr = ex->zero; }

static const struct {
    LibraryHandler *handler;
    const char *symbols;
} functions[] = {
    {copy, "memcpy memmove __memcpy_chk __memmove_chk llvm.memcpy* llvm.memmove* __aeabi_memcpy*"},
    {fill, "memset __memset_chk llvm.memset*"},
    {clear, "bzero"},
    {compare_text, "strcmp"},
    {measure_text, "strlen"},
    {magnitude, "abs labs llabs llvm.abs*"},
    {give_zero, "__cxa_atexit __cxa_guard_acquire"},
    {observe,
     "printf fprintf vprintf vfprintf dprintf puts "
     "fputs "
     "putchar putc fputc fwrite write perror fflush __printf_chk __fprintf_chk fopen fclose open close fseek ftell "
     "rewind feof ferror getc fgetc getchar access opendir readdir closedir globfree mkdir exit _exit abort __assert* "
     "__errno_location "
     "strerror getenv atoi atol atoll atof strncmp strcasecmp strchr strrchr strstr strdup isprint isspace isdigit "
     "isalpha toupper tolower __ctype_* clock difftime sleep usleep omp_get_wtime omp_get_wtick omp_get_num_procs "
     "omp_set_* omp_init_* omp_unset_* omp_destroy_* MPI_Wtime rand srand random srandom drand48 srand48 lrand48 "
     "pthread_mutex_* __cxa_guard_* _ZSt*__throw_* likwid_marker* llvm.trap llvm.debugtrap llvm.readcyclecounter"},
    {read_in,
     "gettimeofday clock_gettime time times getrusage fread read fgets getline scanf fscanf sscanf __isoc99_* "
     "__isoc23_* sprintf snprintf vsprintf vsnprintf __sprintf_chk __snprintf_chk strcpy strncpy strcat strtol "
     "strtoul strtoll strtoull strtod strtof stat fstat glob getopt getopt_long rand_r _ZNSirs* _ZStrs* _ZNSi4read*"},
    {chain,
     "_ZNSo* _ZStls* _ZSt4endl* _ZSt5flush* _ZSt16__ostream_insert* _ZNSt8ios_base* _ZNKSt8ios_base* _ZNSt9basic_ios* "
     "_ZNKSt9basic_ios* _ZNSt14basic_?fstream* _ZNKSt14basic_?fstream* _ZNSt6chrono3_V2*clock3now* "
     "_ZNSt7__cxx1112basic_string* _ZNKSt7__cxx1112basic_string* _ZNSt7__cxx11*stringstream* "
     "_ZNKSt7__cxx11*stringstream* "
     "_ZNSt7__cxx119to_string* _ZStplIc* _ZSteqIc* _ZNSaIcE* _ZNSt3__1ls* _ZNSt3__113basic_ostream*"},
};

static bool matches(const char *pattern, const char *end, const char *symbol) {
    for (; pattern < end && *pattern != '*'; pattern++, symbol++)
        if (!*symbol || (*pattern != *symbol && *pattern != '?'))
            return false;
    if (pattern == end)
        return !*symbol;
    for (; pattern + 1 < end && *symbol; symbol++)
        if (matches(pattern + 1, end, symbol))
            return true;
    return pattern + 1 == end;
}

bool symbol_matches(const char *patterns, const char *symbol) {
    while (*patterns) {
        const char *end = patterns + strcspn(patterns, " ");
        if (matches(patterns, end, symbol))
            return true;
        patterns = end + strspn(end, " ");
    }
    return false;
}

bool call_library(Extractor *ex, KnownCall *call) {
    /* Most calls are to small functions in the C++ headers, so each symbol is looked up once. */
    size_t row = (size_t)map_get(&ex->library_rows, call->symbol);
    if (!row) {
        for (row = 1; row <= COUNT_OF(functions) && !symbol_matches(functions[row - 1].symbols, call->symbol); row++)
            continue;
        map_put(&ex->scratch, &ex->library_rows, call->symbol, (void *)row);
    }
    if (row > COUNT_OF(functions))
        return false;
    functions[row - 1].handler(ex, call);
    return true;
}

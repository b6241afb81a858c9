/* library.c: the functions of the C and C++ libraries that copy, print, read, tell the time or end the program, each
 * with what it does to its arguments. A call that does not fit its row is not the library's, and is not known. */
#include "analyzer/frontend/extract/library.h"

#include "analyzer/frontend/extract/mask.h"
#include "models/base/text.h"

#include <string.h>

/* A row has one of these for each argument. A `*` at the end stands for any more: pointers like the last, or numbers.
 */
typedef enum {
    ROLE_NUMBER = '-',
    ROLE_HANDLE = 'h',       /* a stream or the like, of which the function sees nothing */
    ROLE_BUFFER = 'b',       /* the handler models its traffic */
    ROLE_READS_ITEM = 'r',   /* a few bytes: a name, a numeral, a lock */
    ROLE_WRITES_ITEM = 'w',  /* a number or a small structure */
    ROLE_SCANS_ITEM = 's',   /* the same, but never a structure */
    ROLE_READS_ARRAY = 'R',  /* of a length that is not known */
    ROLE_WRITES_ARRAY = 'W', /* the same */
} ArgumentRole;

/* Whether it has hidden state, so that the order of calls matters. */
typedef enum { PURE, STATEFUL } Purity;

void library_keep_order(Extractor *ex) {
    for (int depth = 0; depth < ex->depth && !ex->probes; depth++)
        ex->loops[depth]->loop.has_effects = true;
}

void library_assume(Extractor *ex, const KnownCall *call, const char *remedy, const char *claim) {
    const char *name = ex->probes ? NULL : arena_strdup(ex->arena, call->name ? call->name : call->symbol);
    emit_note(ex, NOTE_CALL_ASSUMED, name, remedy, "`%s` %s", name, claim);
}

void library_assume_own_memory(Extractor *ex) {
    emit_note(ex, NOTE_CALL_ASSUMED, NULL, NULL,
              "this result of a library's function is taken to point to memory of its own");
}

bool library_sets(const Object *object) {
    return object->global && !object->global->is_defined &&
           symbol_matches("optind optopt signgam daylight timezone", object->global->symbol);
}

static void assume_no_traffic(Extractor *ex, const KnownCall *call) {
    library_assume(ex, call, NULL, "is assumed to move no data, since how much it moves is not known");
}

/* An item at a fixed place, a literal and a short buffer on the stack are too small to count. */
static bool is_negligible(const AddressCase *place, ArgumentRole role) {
    enum { SHORT_BYTES = 1024 };
    const Array *array = place->object->array;
    bool is_item = role == ROLE_READS_ITEM || role == ROLE_WRITES_ITEM || role == ROLE_SCANS_ITEM;
    if (place->object->function || (is_item && is_fixed(place->offset)))
        return true;
    return (array->is_constant || array->kind == ARRAY_LOCAL) && array->bytes && array->bytes->kind == EXPR_CONSTANT &&
           array->bytes->value <= SHORT_BYTES;
}

/* A program's parser of `key = value` lines writes one field of its settings, whose default is then a size's. */
static bool parse_field(Extractor *ex, const AddressCase *to) {
    if (!input_is_program(ex) || to->offset->kind != EXPR_CONSTANT || !to->object->type ||
        to->object->type->kind != SOURCE_RECORD || to->object->type->has_union || !object_holds_fields(to->object))
        return false;
    SourcePlace place = object_place(ex, to->object, to->offset->value);
    if (!place.type || place.in_array || place.type->kind == SOURCE_RECORD)
        return false;
    bool was_used = (ex->depth ? input_place_is_spent : input_place_was_loaded)(ex, to->object, to->offset);
    if (was_used || !memory_open_default(ex, to->object, to->offset->value))
        memory_fill(ex, to->object, to->offset->value, place.type->bytes, false);
    return true;
}

/* An access that has no node holds its loops in order. Returns whether its traffic is negligible. */
static bool touch(Extractor *ex, Value pointer, ArgumentRole role) {
    if (role == ROLE_HANDLE || role == ROLE_BUFFER || pointer.expr == ex->zero)
        return true;
    AddressCase cases[MAX_ADDRESS_CASES];
    size_t count = pointer.expr ? address_cases(ex, pointer.expr, cases) : 0;
    bool is_small = count > 0;
    for (size_t k = 0; k < count; k++) {
        is_small = is_small && is_negligible(&cases[k], role);
        if (!cases[k].object->array->is_constant)
            library_keep_order(ex);
    }
    if (role == ROLE_SCANS_ITEM && count == 1 && parse_field(ex, &cases[0]))
        return is_small;
    if (role == ROLE_WRITES_ITEM || role == ROLE_SCANS_ITEM || role == ROLE_WRITES_ARRAY)
        access_fresh_write(ex, pointer);
    return is_small;
}

static void give_unknown(Extractor *ex, KnownCall *call) {
    const IrType *type = call->instruction->type;
    Object *object = type->kind == IR_POINTER ? allocate_object(ex, ARRAY_HEAP, NULL) : NULL;
    if (object)
        object->is_from_library = !symbol_matches("strdup strerror __*", call->symbol);
    call->result =
        object ? (Value){.expr = object->base} : opaque_value(ex, (Value){.varies = all_open_loops(ex)}, type);
}

/* The result is data if the argument is. */
static void give_derived(Extractor *ex, KnownCall *call) {
    const IrType *type = call->instruction->type;
    Value result = integer_operation(ex, OP_MOVE, type, call->args, call->count);
    result.varies = all_open_loops(ex);
    call->result = opaque_value(ex, result, type);
}

static void give_first(Extractor *ex, KnownCall *call) {
    if (call->instruction->type->kind == IR_POINTER && call_argument(call, 0).expr)
        call->result = call->args[0];
    else
        give_unknown(ex, call);
}

static void give_zero(Extractor *ex, KnownCall *call) { call->result.expr = ex->zero; }

static void skip_initialiser(Extractor *ex, KnownCall *call) {
    emit_note(ex, NOTE_CALL_ASSUMED, NULL, NULL,
              "this static variable is assumed to be initialised already; the first call does that work too");
    give_zero(ex, call);
}

static void copy(Extractor *ex, KnownCall *call) {
    bulk_write(ex, strstr(call->symbol, "move") ? "memmove" : "memcpy", call->args[0], &call->args[1], (Value){0},
               call->args[2]);
    call->result = call->args[0];
}

static void fill(Extractor *ex, KnownCall *call) {
    bulk_write(ex, "memset", call->args[0], NULL, call->args[1], call->args[2]);
    call->result = call->args[0];
}

static void clear(Extractor *ex, KnownCall *call) {
    bulk_write(ex, "bzero", call->args[0], NULL, (Value){.expr = ex->zero}, call->args[1]);
}

/* `fread` and `fwrite` start with the buffer, an item's size and a count. The others have a file, the buffer and its
 * length. */
typedef struct {
    Value buffer, bytes;
} FileTransfer;

static FileTransfer transfer_of(Extractor *ex, const KnownCall *call) {
    if (call->instruction->operands[1].type->kind == IR_POINTER)
        return (FileTransfer){call->args[1], call->args[2]};
    return (FileTransfer){call->args[0], {.expr = expr_mul(ex->pool, call->args[1].expr, call->args[2].expr)}};
}

static void receive(Extractor *ex, KnownCall *call) {
    FileTransfer transfer = transfer_of(ex, call);
    bulk_write(ex, "read", transfer.buffer, NULL, (Value){0}, transfer.bytes);
    access_fresh_write(ex, transfer.buffer);
    /* A record that is read anew in each iteration holds data, and no sizes. */
    Object *record = ex->depth && transfer.buffer.expr ? object_of(ex, transfer.buffer.expr) : NULL;
    if (record && transfer.buffer.expr == record->base && record->array->kind == ARRAY_LOCAL && record->type &&
        record->type->kind == SOURCE_RECORD)
        memory_clobber(ex, record, CLOBBERED_REALS | CLOBBERED_INTEGERS, all_open_loops(ex));
    give_first(ex, call);
}

static void send(Extractor *ex, KnownCall *call) {
    static const IrType word = {.kind = IR_INTEGER, .precision = PRECISION_INT32, .bits = 32, .lanes = 1, .bytes = 4};
    static const IrType byte = {.kind = IR_INTEGER, .precision = PRECISION_INT8, .bits = 8, .lanes = 1, .bytes = 1};
    FileTransfer transfer = transfer_of(ex, call);
    give_first(ex, call);
    if (touch(ex, transfer.buffer, ROLE_READS_ARRAY))
        return;
    if (ex->depth == NEST_MAX_DEPTH) {
        assume_no_traffic(ex, call);
        return;
    }
    const Expr *iterator, *words = expr_quotient(ex->pool, transfer.bytes.expr, expr_constant(ex->pool, word.bytes));
    const IrType *step = words ? &word : &byte;
    SavedContext scope = enter_implied_loop(ex, LOOP_BULK, "write", words ? words : transfer.bytes.expr, &iterator);
    Value address = {.expr = expr_add(ex->pool, transfer.buffer.expr, expr_scale(ex->pool, iterator, step->bytes))};
    access_load(ex, address, step, (AccessFlags){0});
    leave_loop(ex, scope);
}

static const char *constant_text(const Extractor *ex, Value pointer) {
    const Object *object = pointer.expr && pointer.expr->kind == EXPR_BASE ? object_of(ex, pointer.expr) : NULL;
    return object && object->global ? object->global->text : NULL;
}

static void compare_text(Extractor *ex, KnownCall *call) {
    const char *a = constant_text(ex, call->args[0]), *b = constant_text(ex, call->args[1]);
    int order = a && b ? strcmp(a, b) : 0;
    if (a && b)
        call->result.expr = expr_constant(ex->pool, (order > 0) - (order < 0));
    else
        give_unknown(ex, call);
}

static void measure_text(Extractor *ex, KnownCall *call) {
    const char *text = constant_text(ex, call->args[0]);
    if (text)
        call->result.expr = expr_constant(ex->pool, (int64_t)strlen(text));
    else
        give_unknown(ex, call);
}

/* The characters of a std::string lie behind a pointer, however small the object is. */
static void use_string(Extractor *ex, KnownCall *call) {
    assume_no_traffic(ex, call);
    give_first(ex, call);
}

/* One that is made from a literal is a name or a message. */
static void make_string(Extractor *ex, KnownCall *call) {
    const Expr *text = call_argument(call, 1).expr;
    const Object *object = text ? object_of(ex, text) : NULL;
    if (!object || !object->array->is_constant)
        assume_no_traffic(ex, call);
}

static void magnitude(Extractor *ex, KnownCall *call) {
    Value a = call->args[0];
    call->result = integer_operation(ex, OP_ABS, call->instruction->type, &a, 1);
    call->result.expr = a.expr ? expr_max(ex->pool, a.expr, expr_scale(ex->pool, a.expr, -1)) : NULL;
}

/* Nothing runs after it. The loops and callers around it cannot be cut short from here, so that is noted. */
static void leave_program(Extractor *ex, KnownCall *call) {
    if (!ex->frame->depth && !ex->depth) {
        ex->reach = ex->zero;
        return;
    }
    library_keep_order(ex);
    const char *name = ex->probes ? NULL : arena_strdup(ex->arena, call->name);
    emit_note(ex, NOTE_PATH_ASSUMED, name, NULL, "`%s` does not return, but what follows is assumed to run", name);
}

void library_leave_program(Extractor *ex, KnownCall *call, bool fails) {
    if (!fails || !depends_on_data(facts_here(ex)))
        leave_program(ex, call);
}

static void fail(Extractor *ex, KnownCall *call) { library_leave_program(ex, call, true); }

static void exit_with_status(Extractor *ex, KnownCall *call) {
    const Expr *status = call->args[0].expr;
    library_leave_program(ex, call, status->kind == EXPR_CONSTANT && status->value);
}

/* What follows the stream is a number, a manipulator or a text. */
static void print(Extractor *ex, KnownCall *call) {
    for (size_t k = 1; k < call->count; k++)
        if (call->instruction->operands[k].type->kind == IR_POINTER && !touch(ex, call->args[k], ROLE_READS_ARRAY))
            assume_no_traffic(ex, call);
    give_first(ex, call);
}

/* `%n` stores the length of what has been printed. */
static void print_formatted(Extractor *ex, KnownCall *call) {
    bool stores = false;
    for (size_t k = 0; k < call->count; k++) {
        const char *text = constant_text(ex, call->args[k]);
        if (stores && call->instruction->operands[k].type->kind == IR_POINTER)
            touch(ex, call->args[k], ROLE_WRITES_ITEM);
        for (const char *c = text ? strchr(text, '%') : NULL; c && c[1]; c = strchr(c + 2, '%'))
            stores |= c[1 + strspn(c + 1, "hljzt")] == 'n';
    }
    give_unknown(ex, call);
}

/* A conversion to a text, as `%s`, writes more than an item. */
static void scan(Extractor *ex, KnownCall *call) {
    size_t at = symbol_matches("*fscanf *sscanf", call->symbol);
    const char *format = constant_text(ex, call->args[at]);
    bool is_small = true, has_text = !format;
    for (const char *c = format ? strchr(format, '%') : NULL; c; c = strchr(c + 1, '%'))
        has_text |= strspn(c + 1 + strspn(c + 1, "0123456789lm"), "sc[") > 0;
    while (has_text && ++at < call->count)
        is_small &= touch(ex, call->args[at], ROLE_WRITES_ARRAY);
    if (!is_small)
        assume_no_traffic(ex, call);
    give_unknown(ex, call);
}

#define STRING "St7__cxx1112basic_stringI?St11char_traitsI?ESaI?EE"

/* The first row that has the symbol counts. One with no handler is followed into its body, like the user's code. */
static const struct {
    void (*handler)(Extractor *ex, KnownCall *call);
    Purity purity;
    const char *roles, *symbols;
} functions[] = {
    {copy, PURE, "bb-", "memcpy memmove __aeabi_memcpy __aeabi_memcpy4 __aeabi_memcpy8"},
    {copy, PURE, "bb--", "__memcpy_chk __memmove_chk llvm.memcpy.* llvm.memmove.*"},
    {fill, PURE, "b--", "memset"},
    {fill, PURE, "b---", "__memset_chk llvm.memset.p?.* llvm.memset.inline.*"},
    {clear, PURE, "b-", "bzero explicit_bzero"},
    {magnitude, PURE, "-", "abs labs llabs"},
    {magnitude, PURE, "--", "llvm.abs.*"},

    {measure_text, PURE, "R", "strlen"},
    {compare_text, PURE, "RR", "strcmp"},
    {give_unknown, PURE, "RR", "strcasecmp strspn strcspn"},
    {give_unknown, PURE, "RR-", "strncmp strncasecmp memcmp bcmp"},
    {give_unknown, PURE, "R-", "strnlen"},
    {give_unknown, PURE, "R", "strdup"},
    {give_unknown, PURE, "W-", "strchr strrchr"}, /* the caller may write through the result */
    {give_unknown, PURE, "WR", "strstr"},
    {give_unknown, STATEFUL, "WR", "strtok"},
    {give_first, PURE, "WR", "strcpy strcat"},
    {give_first, PURE, "WR-", "strncpy strncat __strcpy_chk __strcat_chk"},
    {print_formatted, PURE, "WR*", "sprintf vsprintf"},
    {print_formatted, PURE, "W-R*", "snprintf vsnprintf"},
    {print_formatted, PURE, "W--R*", "__sprintf_chk"},
    {print_formatted, PURE, "W---R*", "__snprintf_chk"},
    {give_unknown, PURE, "r", "atoi atol atoll atof"},
    {give_unknown, PURE, "rw", "strtod strtof"},
    {give_unknown, PURE, "rw-",
     "strtol strtoul strtoll strtoull __isoc23_strtol __isoc23_strtoul __isoc23_strtoll "
     "__isoc23_strtoull"},
    {give_derived, PURE, "-", "isprint isspace isdigit isalpha isalnum isupper islower toupper tolower"},
    {give_unknown, PURE, "", "__ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc omp_get_num_procs omp_get_wtick"},
    {give_unknown, PURE, "--", "difftime"},

    {receive, STATEFUL, "b--h", "fread"},
    {receive, STATEFUL, "-b-", "read"},
    {receive, STATEFUL, "hb-", "_ZNSi4readEPc?"},
    {send, STATEFUL, "b--h", "fwrite"},
    {send, STATEFUL, "-b-", "write"},
    {send, STATEFUL, "hb-", "_ZNSo5writeEPKc? _ZSt16__ostream_insertIc*"},
    {print_formatted, STATEFUL, "R*", "printf vprintf puts perror"},
    {print_formatted, STATEFUL, "hR*", "fprintf vfprintf"},
    {print_formatted, STATEFUL, "-R*", "dprintf __printf_chk"},
    {print_formatted, STATEFUL, "h-R*", "__fprintf_chk"},
    {give_unknown, STATEFUL, "Rh", "fputs"},
    {give_unknown, STATEFUL, "-h", "putc fputc"},
    {scan, STATEFUL, "rs*", "scanf __isoc99_scanf __isoc23_scanf"},
    {scan, STATEFUL, "hrs*", "fscanf __isoc99_fscanf __isoc23_fscanf"},
    {scan, PURE, "rrs*", "sscanf __isoc99_sscanf __isoc23_sscanf"},
    {give_unknown, STATEFUL, "W-h", "fgets"},
    {use_string, STATEFUL, "wwh", "getline"},
    {give_unknown, STATEFUL, "h", "fflush fclose ftell ftello rewind feof ferror getc fgetc readdir closedir globfree"},
    {give_unknown, STATEFUL, "h--", "fseek fseeko"},
    {give_unknown, STATEFUL, "rr", "fopen"},
    {give_unknown, STATEFUL, "r-*", "open access mkdir"},
    {give_unknown, STATEFUL, "rw", "stat"},
    {give_unknown, STATEFUL, "r-hw", "glob"},
    {give_unknown, STATEFUL, "-rr", "getopt"},
    {give_unknown, STATEFUL, "-rrrw", "getopt_long"},

    {give_unknown, STATEFUL, "",
     "getchar clock omp_get_wtime MPI_Wtime mpi_wtime_ iargc_ rand random drand48 lrand48 __errno_location "
     "llvm.readcyclecounter "
     "llvm.debugtrap _ZNSt6chrono3_V2*_clock3nowEv _ZNSt3__16chrono*_clock3nowEv likwid_markerInit "
     "likwid_markerThreadInit likwid_markerClose"},
    {give_unknown, STATEFUL, "-",
     "putchar close strerror sleep usleep srand srandom srand48 omp_set_num_threads omp_set_dynamic omp_set_nested "
     "omp_set_max_active_levels"},
    {give_unknown, STATEFUL, "--", "omp_set_schedule"},
    {give_unknown, STATEFUL, "r",
     "getenv opendir omp_*_lock pthread_mutex_lock pthread_mutex_trylock pthread_mutex_unlock pthread_mutex_destroy "
     "__cxa_guard_release __cxa_guard_abort likwid_marker*Region"},
    {give_unknown, STATEFUL, "rr", "pthread_mutex_init"},
    {give_unknown, STATEFUL, "-w", "pthread_join"},
    {give_unknown, STATEFUL, "h", "pthread_exit"},
    {give_unknown, STATEFUL, "w", "time times rand_r"},
    {give_unknown, STATEFUL, "ww", "gettimeofday"},
    {give_unknown, STATEFUL, "-w", "clock_gettime getrusage fstat"},
    {give_zero, PURE, "h*", "__cxa_atexit"},
    {skip_initialiser, PURE, "h*", "__cxa_guard_acquire"},

    {exit_with_status, PURE, "-", "exit _exit _Exit quick_exit"},
    {leave_program, PURE, "h-", "longjmp _longjmp siglongjmp __longjmp_chk"},
    {fail, PURE, "*", "abort llvm.trap __assert __assert_fail __assert_func __assert_rtn _ZSt*__throw_*"},

    {NULL, PURE, "*",
     "_ZN" STRING "ixE? _ZNK" STRING "ixE? _ZN" STRING "2atE? _ZNK" STRING "2atE? _ZNK" STRING "4sizeEv _ZNK" STRING
     "6lengthEv _ZNK" STRING "5emptyEv _ZN" STRING "4dataEv _ZNK" STRING "4dataEv _ZNK" STRING "5c_strEv _ZNK" STRING
     "7_M_dataEv _ZN" STRING "5beginEv _ZNK" STRING "5beginEv _ZN" STRING "3endEv _ZNK" STRING "3endEv"},
    {give_first, PURE, "h*", "_ZN" STRING "D?Ev _ZNSaIcE??Ev"},
    {give_first, PURE, "w*", "_ZN" STRING "C?Ev _ZNSt7__cxx119to_stringE?"},
    {make_string, PURE, "wrh", "_ZN" STRING "C?EPKcRKS3_ _ZN" STRING "C?IS3_EEPKcRKS3_"},
    {use_string, STATEFUL, "hh", "_ZStlsI*St13basic_ostream*basic_string* _ZNSt3__1ls*basic_ostream*basic_string*"},
    {use_string, PURE, "r*", "_ZSteqIc*basic_string*"},
    {use_string, STATEFUL, "w*",
     "_ZNSt7__cxx1112basic_stringI* _ZNKSt7__cxx1112basic_stringI* _ZStplIc*basic_string* "
     "_ZStrsI*St13basic_istream*basic_string* _ZNKSt7__cxx11*stringstream*3strEv"},
    {give_first, STATEFUL, "hw", "_ZNSirsE*"},
    {give_first, STATEFUL, "hW", "_ZStrsI*St13basic_istream*"},
    {give_first, STATEFUL, "h*",
     "_ZNSt8ios_base* _ZNKSt8ios_base* _ZNSt9basic_iosI* _ZNKSt9basic_iosI* _ZNSt14basic_?fstreamI* "
     "_ZNKSt14basic_?fstreamI* _ZNSt7__cxx11*stringstreamI* _ZNKSt7__cxx11*stringstreamI* _ZSt4endlI* _ZSt5flushI*"},
    {print, STATEFUL, "h*", "_ZNSo* _ZStlsI*St13basic_ostream* _ZNSt3__1ls*basic_ostream* _ZNSt3__113basic_ostream*"},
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

static ArgumentRole role_of(const char *roles, size_t argument) {
    size_t fixed = strcspn(roles, "*");
    return fixed ? (ArgumentRole)roles[argument < fixed ? argument : fixed - 1] : ROLE_HANDLE;
}

static bool fits(const char *roles, const KnownCall *call) {
    size_t fixed = strcspn(roles, "*");
    if (call->count < fixed || (call->count > fixed && !roles[fixed]))
        return false;
    for (size_t k = 0; k < call->count; k++) {
        bool is_pointer = call->instruction->operands[k].type->kind == IR_POINTER;
        if (role_of(roles, k) == ROLE_NUMBER ? is_pointer : !is_pointer && k < fixed)
            return false;
    }
    return true;
}

bool call_library(Extractor *ex, KnownCall *call) {
    if (call_masked(ex, call))
        return true;
    /* Most calls are to small functions in the C++ headers, so each symbol is looked up once. */
    size_t row = (size_t)map_get(&ex->library_rows, call->symbol);
    if (!row) {
        for (row = 1; row <= COUNT_OF(functions) && !symbol_matches(functions[row - 1].symbols, call->symbol); row++)
            continue;
        map_put(&ex->scratch, &ex->library_rows, call->symbol, (void *)row);
    }
    row--; /* it is kept plus one */
    if (row == COUNT_OF(functions) || !functions[row].handler || !fits(functions[row].roles, call))
        return false;
    bool is_small = true;
    for (size_t k = 0; k < call->count; k++)
        if (call->instruction->operands[k].type->kind == IR_POINTER)
            is_small &= touch(ex, call->args[k], role_of(functions[row].roles, k));
    if (!is_small && functions[row].handler != use_string)
        assume_no_traffic(ex, call);
    if (functions[row].purity == STATEFUL)
        library_keep_order(ex);
    functions[row].handler(ex, call);
    return true;
}

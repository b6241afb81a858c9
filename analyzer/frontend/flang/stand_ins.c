#include "analyzer/frontend/flang/flang.h"

#include "analyzer/frontend/driver/arguments.h"
#include "analyzer/frontend/flang/kinds.h"
#include "models/base/text.h"

#include <string.h>

/* MPI's handles are numbered as extract/mpi.c reads MPICH's: a type has its bytes in the second byte. */
#define MPI_TYPE_OF(bytes) (0x4c000000 | (bytes) << 8)

/* The names of one row count up from its value. */
static const struct {
    long value, step;
    const char *names;
} mpi_constants[] = {
    {0x44000000, 1, "comm_world comm_self"},
    {0, 0, "success thread_single"},
    {1, 1, "source tag error"},
    {1, 1, "thread_funneled thread_serialized thread_multiple"},
    {5, 0, "status_size"},
    {8, 0, "address_kind offset_kind count_kind"},
    {4, 0, "integer_kind"},
    {256, 0, "max_processor_name max_error_string max_object_name"},
    {3, -2, "version subversion"},
    {-1, -1, "proc_null any_source any_tag root undefined"},
    {MPI_TYPE_OF(1), 1, "byte character packed integer1"},
    {MPI_TYPE_OF(2), 1, "integer2"},
    {MPI_TYPE_OF(4), 1, "integer real logical integer4 real4 int float"},
    {MPI_TYPE_OF(8), 1, "double_precision real8 integer8 complex complex8 2integer 2real double"},
    {MPI_TYPE_OF(16), 1, "double_complex complex16 real16 2double_precision"},
    {0x58000001, 1,
     "max min sum prod land band lor bor lxor bxor minloc maxloc replace comm_null request_null info_null "
     "datatype_null "
     "group_null op_null file_null win_null errors_return errors_are_fatal err_other order_c order_fortran "
     "comm_type_shared seek_set seek_cur seek_end"},
    {1, 0, "mode_create"},
    {2, 2, "mode_rdonly mode_wronly"},
    {8, 0, "mode_rdwr"},
};

/* It suits either source form. */
const char *flang_mpi_header(Arena *arena) {
    Text text = {.arena = arena};
    for (size_t k = 0; k < COUNT_OF(mpi_constants); k++) {
        long value = mpi_constants[k].value;
        for (char *rest = arena_strdup(arena, mpi_constants[k].names); rest; value += mpi_constants[k].step)
            text_printf(&text, "      integer, parameter :: mpi_%s = %ld\n", strsep(&rest, " "), value);
    }
    text_printf(&text, "      integer mpi_in_place, mpi_bottom\n"
                       "      integer mpi_status_ignore(5), mpi_statuses_ignore(5,1)\n"
                       "      double precision, external :: mpi_wtime, mpi_wtick\n");
    return text_string(&text);
}

static const struct {
    const char *module, *names;
    bool has_header; /* which declares all but its subroutines */
} libraries[] = {
    {"mpi", "mpi_*", true},
    {"netcdf", "nf90_*", false},
    {"pnetcdf", "nf90_* nf90mpi_* nfmpi_* nf_*", false},
    {"openacc", "acc_*", false},
};

/* How the code uses a name, the most telling last. */
typedef enum { NAME_UNSEEN, NAME_OF_CONSTANT, NAME_OF_FUNCTION, NAME_OF_SUBROUTINE, NAME_OF_USERS } NameUse;

static NameUse use_at(const FortranStatement *statement, size_t at) {
    StatementHead head = statement_head(statement);
    if ((head.subject == at &&
         (head.kind == STATEMENT_PROCEDURE || head.kind == STATEMENT_MODULE || head.kind == STATEMENT_USE)) ||
        (head.start == at && head.kind == STATEMENT_ASSIGNMENT))
        return NAME_OF_USERS;
    if (head.subject == at && head.kind == STATEMENT_CALL)
        return NAME_OF_SUBROUTINE;
    return statement->code[statement_name_end(statement, at)] == '(' ? NAME_OF_FUNCTION : NAME_OF_CONSTANT;
}

static StringList names_used(Arena *arena, const FortranStatementList *statements, const char *patterns, Map *uses) {
    StringList names = {0};
    VEC_EACH (statement, *statements)
        for (size_t at = 0; at < statement->length; at++) {
            if (statement->code[at] != *patterns || !statement_starts_name(statement, at))
                continue;
            const char *name = statement_name(arena, statement, at);
            NameUse known = (NameUse)(intptr_t)map_get_string(uses, name);
            NameUse use = argument_matches(name, patterns) ? use_at(statement, at) : NAME_UNSEEN;
            if (use && !known)
                VEC_PUSH(arena, names, name);
            if (use > known)
                map_put_string(arena, uses, name, (void *)(intptr_t)use);
        }
    return names;
}

/* A function gives a status, and a constant is a code that only the library tells apart from the others. */
const char *flang_stand_in(Arena *arena, const char *module, const FortranStatementList *statements) {
    size_t row = 0;
    while (row < COUNT_OF(libraries) && !text_equal(libraries[row].module, module))
        row++;
    if (row == COUNT_OF(libraries))
        return NULL;
    Map uses = {0};
    StringList names = names_used(arena, statements, libraries[row].names, &uses);
    Text text = {.arena = arena};
    text_printf(&text, "module %s\n%s", module, libraries[row].has_header ? flang_mpi_header(arena) : "");
    for (size_t k = 0; k < names.count; k++) {
        const char *name = names.items[k];
        NameUse use = (NameUse)(intptr_t)map_get_string(&uses, name);
        if (use == NAME_OF_SUBROUTINE)
            text_printf(&text, "external %s\n", name);
        else if (use == NAME_OF_FUNCTION && !libraries[row].has_header)
            text_printf(&text, "integer, external :: %s\n", name);
        else if (use == NAME_OF_CONSTANT && !libraries[row].has_header)
            text_printf(&text, "integer, parameter :: %s = %zu\n", name,
                        text_ends_with(name, "_noerr")  ? 0
                        : text_ends_with(name, "_kind") ? sizeof(int32_t)
                        : strstr(name, "_max_")         ? 256
                                                        : k + 1);
    }
    text_printf(&text, "end module\n");
    return text_string(&text);
}

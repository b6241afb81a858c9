/* declarations.h: a Fortran file's procedures and variables, with their types, from Flang's dump of its symbols.
 *
 * Flang's debug information leaves out derived types, COMMON blocks and some attributes. The dump has them all, for the
 * modules that the file uses too. Names are in lower case. */
#pragma once

#include "analyzer/frontend/ir/source_type.h"
#include "models/base/map.h"

typedef struct DeclaredScope DeclaredScope;

typedef enum {
    DECLARED_DUMMY = 1,
    DECLARED_RESULT = 2,
    DECLARED_VALUE = 4,
    DECLARED_POINTER = 8,
    DECLARED_TARGET = 16,
    DECLARED_ALLOCATABLE = 32,
    DECLARED_EQUIVALENCED = 64,
    DECLARED_INITIALISED = 128,
} DeclaredAttribute;

/* A variable, or a component. */
typedef struct {
    const char *name;
    DeclaredScope *scope;
    unsigned attributes;
    int64_t offset, bytes;    /* in its COMMON block or its derived type */
    const char *type, *shape; /* as the dump prints them; the second is NULL for a scalar */
} DeclaredEntity;
typedef VEC(DeclaredEntity *) DeclaredEntities;

typedef struct {
    const char *symbol; /* as the linker knows it */
    StringList members;
} DeclaredCommon;

/* A module, program, procedure, BLOCK construct or derived type. */
struct DeclaredScope {
    const char *name;
    const char *prefix; /* of the linker's names for what it holds */
    DeclaredScope *parent;
    DeclaredEntities entities; /* of a procedure, those of its BLOCK constructs too */
    VEC(DeclaredCommon) commons;
    Map types; /* by name: the scopes of the derived types that it defines */
    int64_t bytes;
    bool is_type;
    SourceType *record; /* of a derived type, once it is asked for */
};

typedef struct {
    const char *name;
    StringList dummies;
    DeclaredScope *scope; /* NULL if this file does not define it */
} DeclaredProcedure;

typedef struct {
    Arena *arena;
    Map procedures, variables; /* by the linker's name */
    Map commons;               /* likewise: the first scope that declares each block */
    Map types;                 /* by name: the first derived type of that name anywhere */
    bool has_implicit_calls;   /* some derived type has a final procedure, or binds its assignment */
    /* Gives a component's name as the source spells it. */
    const char *(*spelling)(const char *name, const void *context);
    const void *context;
} Declarations;

/* Lines that it does not understand are passed over. Set `arena`, `spelling` and `context` first. */
void declarations_read(Declarations *declarations, const char *dump);

/* The variable with this name for the linker; or NULL. */
const DeclaredEntity *declarations_variable(const Declarations *declarations, const char *symbol);
/* The first of that name in `scope` or in those around it, after `skipped` others; or NULL. */
const DeclaredEntity *declared_in(const DeclaredScope *scope, const char *name, int skipped);

/* Whether Flang reaches it through a descriptor. */
bool declared_has_descriptor(const DeclaredEntity *entity);
/* The type of what lies at its own place: its descriptor, or else its data. */
const SourceType *declared_type(Declarations *all, const DeclaredEntity *entity);
/* That of a descriptor for its data, which Flang may make for any array. */
const SourceType *declared_descriptor_type(Declarations *all, const DeclaredEntity *entity);

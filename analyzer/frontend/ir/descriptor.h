/* descriptor.h: the layout of the descriptor through which Flang reaches an allocatable, a pointer or an array of
 * assumed shape. It is the standard's `CFI_cdesc_t`, on a 64-bit platform. */
#pragma once

#include <stdint.h>

/* Offsets in bytes. */
enum {
    DESCRIPTOR_BASE = 0,
    DESCRIPTOR_ELEMENT_BYTES = 8,
    DESCRIPTOR_VERSION = 16,
    DESCRIPTOR_RANK = 20,
    DESCRIPTOR_TYPE = 21,
    DESCRIPTOR_ATTRIBUTE = 22,
    DESCRIPTOR_DIMENSIONS = 24,
};

enum { DESCRIPTOR_WORD = 8, DESCRIPTOR_MAX_RANK = 15 };

/* The words of each dimension. The stride is in bytes. */
typedef enum { DIMENSION_LOWER, DIMENSION_EXTENT, DIMENSION_STRIDE, DIMENSION_WORDS } DimensionWord;

static inline int64_t descriptor_field(int dimension, DimensionWord word) {
    return DESCRIPTOR_DIMENSIONS + DESCRIPTOR_WORD * ((int64_t)dimension * DIMENSION_WORDS + word);
}

/* Values at DESCRIPTOR_ATTRIBUTE. */
enum { DESCRIPTOR_OTHER, DESCRIPTOR_POINTER, DESCRIPTOR_ALLOCATABLE };

/* Values at DESCRIPTOR_TYPE. Each is the first of its kind, which runs up to the next. */
enum {
    DESCRIPTOR_INTEGER = 1,
    DESCRIPTOR_REAL = 25,
    DESCRIPTOR_COMPLEX = 32,
    DESCRIPTOR_LOGICAL = 39,
    DESCRIPTOR_CHARACTER = 40,
    DESCRIPTOR_DERIVED = 41,
    DESCRIPTOR_STRUCTURE = 42, /* what Flang gives a derived type */
};

/* After its dimensions, the descriptor of a derived type points to a description of the dynamic type. That has the size
 * at this offset. */
enum { TYPE_DESCRIPTION_BYTES = 88 };

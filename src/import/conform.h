/*
 * A class has one schema, so inferred and binary fields get its names and types: for cpu_frequency,
 * state="0x10" becomes frequency=16.
 */
#ifndef TT_IMPORT_CONFORM_H
#define TT_IMPORT_CONFORM_H

#include "classes/registry.h"

/*
 * Gives the fields from `first` on the class's names and types, and returns whether it knew any of
 * them. Unless numbers_are_exact, as a binary record's are, a 10 in a hex column is read as 0x10.
 */
bool tt_conform_fields(const tt_class *event_class, tt_fields *fields, size_t first,
                       bool numbers_are_exact);

/* The same for one value and a type that is no array. It stays as it is if it is not of the type.
 */
tt_value tt_conform_any_value(tt_field_type type, tt_value value, bool numbers_are_exact,
                              tt_fields *fields);

static inline tt_value tt_conform_value(tt_field_type type, tt_value value, bool numbers_are_exact,
                                        tt_fields *fields)
{
    return type == TT_FIELD_INT && value.kind == TT_INT
               ? value
               : tt_conform_any_value(type, value, numbers_are_exact, fields);
}

#endif

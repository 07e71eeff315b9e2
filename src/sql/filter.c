#include "sql/filter.h"

#include "sql/plan.h"

/* A column equals a value. With TT_SQL_NO_COLUMN, the end of one scan's tests. */
typedef struct {
    int column;
    tt_value value;
} test;

static bool add_test(tt_sql_filter *filter, int column, tt_value value, tt_arena *arena)
{
    if (value.kind == TT_TEXT &&
        !(value.text && (value.text = tt_arena_copy(arena, tt_value_str(value)))))
        return false;
    test *added = tt_vector_push(&filter->tests, arena->store->alloc, sizeof *added);
    if (added)
        *added = (test){column, value};
    return added != NULL;
}

bool tt_sql_filter_add_scan(tt_sql_filter *filter, sqlite3_index_info *info, tt_arena *arena)
{
    for (int i = 0; info && i < info->nConstraint; i++) {
        sqlite3_value *literal = NULL;
        const int column = info->aConstraint[i].iColumn;
        if (column != TT_SQL_ROWID && tt_sql_is_plain_equality(info, i) &&
            sqlite3_vtab_rhs_value(info, i, &literal) == SQLITE_OK &&
            !add_test(filter, column, tt_sql_value(literal), arena))
            return false;
    }
    return add_test(filter, TT_SQL_NO_COLUMN, tt_null(), arena);
}

static bool is_exact_as_real(int64_t number)
{
    return number > -(1LL << 53) && number < 1LL << 53;
}

/* A later trace may still change the column's type, so this must hold for every type. */
static bool surely_differ(tt_value cell, tt_value literal)
{
    if (cell.kind == TT_NULL)
        return literal.kind != TT_NULL;
    if (cell.kind == TT_INT && literal.kind == TT_INT)
        return cell.i != literal.i && is_exact_as_real(cell.i);
    return cell.kind == TT_TEXT && literal.kind == TT_TEXT &&
           !tt_str_equal(tt_value_str(cell), tt_value_str(literal));
}

bool tt_sql_filter_keeps(const tt_sql_filter *filter, const tt_value *cells)
{
    const test *tests = filter->tests.items;
    bool passes = true;
    for (size_t i = 0; i < filter->tests.count; i++) {
        if (tests[i].column != TT_SQL_NO_COLUMN)
            passes = passes && !surely_differ(cells[tests[i].column], tests[i].value);
        else if (passes)
            return true;
        else
            passes = true;
    }
    return false;
}

void tt_sql_filter_free(tt_sql_filter *filter, const tt_allocator *alloc)
{
    tt_vector_free(&filter->tests, alloc);
}

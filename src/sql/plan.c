/* No constraint is omitted: SQLite tests each row again, so a scan may give too many. */
#include "sql/plan.h"

#include <math.h>

/* What sqlite3_vtab_distinct() gives when equal rows need only be adjacent. */
enum {
    WANTS_GROUPS = 1,
    WANTS_DISTINCT = 2,
};

typedef struct {
    const tt_sql_schema *schema;
    tt_sql_column_facts *facts;
    sqlite3_index_info *info;
    tt_sql_plan plan;
    int arguments;
    double rows; /* expected from one scan */
} planner;

static bool is_sorted(const planner *self, int column)
{
    const tt_table *table = self->schema->table;
    const tt_column_source source = table->columns[column].source;
    tt_sql_column_facts *facts = &self->facts[column];
    if (!facts->order_known) {
        const tt_sql_span all = {.end = table->row_count};
        facts->sorted = source == TT_SOURCE_TIME || source == TT_SOURCE_TS ||
                        tt_sql_span_is_sorted(&all, self->schema, (size_t)column);
        facts->order_known = true;
    }
    return facts->sorted;
}

static bool is_usable(const planner *self, int constraint)
{
    const struct sqlite3_index_constraint *term = &self->info->aConstraint[constraint];
    return term->usable && term->iColumn >= 0 &&
           sqlite3_stricmp(sqlite3_vtab_collation(self->info, constraint), "BINARY") == 0;
}

static void use(planner *self, int constraint)
{
    self->info->aConstraintUsage[constraint].argvIndex = ++self->arguments;
}

static void choose_keys(planner *self)
{
    tt_sql_index_spec *index = &self->plan.index;
    for (int i = 0; i < self->info->nConstraint && index->key_count < TT_SQL_MAX_KEYS; i++) {
        const struct sqlite3_index_constraint *term = &self->info->aConstraint[i];
        const bool matches_null = term->op == SQLITE_INDEX_CONSTRAINT_IS;
        if ((term->op != SQLITE_INDEX_CONSTRAINT_EQ && !matches_null) || !is_usable(self, i))
            continue;
        tt_sql_column_facts *facts = &self->facts[term->iColumn];
        if (facts->match_chance == 0)
            facts->match_chance = tt_sql_match_chance(self->schema, (size_t)term->iColumn);
        self->rows *= facts->match_chance;
        self->plan.null_keys |= (unsigned)matches_null << index->key_count;
        index->keys[index->key_count++] = term->iColumn;
        use(self, i);
    }
}

/* A column's bounds, as constraint numbers or -1. */
typedef struct {
    int column;
    int lower;
    int upper;
    double share; /* of the rows, that are expected within them */
} range;

static bool is_literal(const planner *self, int constraint)
{
    sqlite3_value *value = NULL;
    return sqlite3_vtab_rhs_value(self->info, constraint, &value) == SQLITE_OK;
}

/* A bound that comes from another table is better than a literal one: it varies by scan. */
static int find_bound(const planner *self, int column, unsigned char op, unsigned char other_op)
{
    int found = -1;
    for (int i = 0; i < self->info->nConstraint; i++) {
        const struct sqlite3_index_constraint *term = &self->info->aConstraint[i];
        if (term->iColumn == column && (term->op == op || term->op == other_op) &&
            is_usable(self, i) && (found < 0 || is_literal(self, found)))
            found = i;
    }
    return found;
}

static range range_of(const planner *self, int column)
{
    range found = {
        column, find_bound(self, column, SQLITE_INDEX_CONSTRAINT_GT, SQLITE_INDEX_CONSTRAINT_GE),
        find_bound(self, column, SQLITE_INDEX_CONSTRAINT_LT, SQLITE_INDEX_CONSTRAINT_LE), 1};
    if (found.lower < 0 && found.upper < 0)
        return found;
    /* Two bounds from another table are an interval join, and intervals are short. */
    if (found.lower < 0 || found.upper < 0)
        found.share = 0.5;
    else if (is_literal(self, found.lower) || is_literal(self, found.upper))
        found.share = 0.25;
    else
        found.share = 0.2 / pow(self->rows + 1, 0.75);
    return found;
}

static tt_sql_bound use_bound(planner *self, int constraint)
{
    if (constraint < 0)
        return TT_BOUND_NONE;
    use(self, constraint);
    const unsigned char op = self->info->aConstraint[constraint].op;
    const bool strict = op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_LT;
    return strict ? TT_BOUND_EXCLUDED : TT_BOUND_INCLUDED;
}

static bool is_asked_order(const planner *self, int column)
{
    return self->info->nOrderBy == 1 && self->info->aOrderBy[0].iColumn == column;
}

/* For a single scan, as with literal bounds alone, sorting costs more than it saves. */
static bool is_worth_using(const planner *self, const range *bounds)
{
    if (bounds->share == 1 || self->schema->types[bounds->column] == TT_SQL_WIDE)
        return false;
    return (bounds->lower >= 0 && !is_literal(self, bounds->lower)) ||
           (bounds->upper >= 0 && !is_literal(self, bounds->upper)) ||
           is_sorted(self, bounds->column);
}

static void choose_range(planner *self)
{
    range best = {TT_SQL_NO_COLUMN, -1, -1, 1};
    for (int i = 0; i < self->info->nConstraint; i++) {
        if (!is_usable(self, i))
            continue;
        const range next = range_of(self, self->info->aConstraint[i].iColumn);
        const bool better = next.share < best.share ||
                            (next.share == best.share && is_asked_order(self, next.column));
        if (better && is_worth_using(self, &next))
            best = next;
    }
    self->plan.index.order = best.column;
    self->plan.lower = use_bound(self, best.lower);
    self->plan.upper = use_bound(self, best.upper);
    self->rows *= best.share;
}

static bool choose_order(planner *self)
{
    const int column = self->info->nOrderBy == 1 ? self->info->aOrderBy[0].iColumn : -1;
    if (column < 0)
        return false;
    if (self->plan.index.order == TT_SQL_NO_COLUMN && is_sorted(self, column))
        self->plan.index.order = column;
    if (self->plan.index.order != column)
        return false;
    self->plan.descending = self->info->aOrderBy[0].desc;
    return true;
}

/* Hashing the rows into groups takes a fraction of the time that SQLite needs to sort them. */
static bool choose_groups(planner *self)
{
    const sqlite3_index_info *info = self->info;
    const int wish = sqlite3_vtab_distinct(self->info);
    if ((wish != WANTS_GROUPS && wish != WANTS_DISTINCT) || self->arguments > 0 ||
        info->nOrderBy == 0 || info->nOrderBy > TT_SQL_MAX_KEYS)
        return false;
    tt_sql_index_spec index = {.order = TT_SQL_NO_COLUMN, .ordered_groups = 1};
    for (int i = 0; i < info->nOrderBy; i++) {
        if (info->aOrderBy[i].iColumn < 0)
            return false;
        index.keys[index.key_count++] = info->aOrderBy[i].iColumn;
    }
    self->plan.index = index;
    return true;
}

tt_sql_plan tt_sql_choose_plan(const tt_sql_schema *schema, tt_sql_column_facts *facts,
                               sqlite3_index_info *info)
{
    const double rows = (double)schema->table->row_count;
    planner self = {.schema = schema, .facts = facts, .info = info, .rows = rows};
    choose_keys(&self);
    choose_range(&self);
    info->orderByConsumed = choose_order(&self) || choose_groups(&self);

    const tt_sql_index_spec *index = &self.plan.index;
    self.plan.needs_index = index->key_count > 0 ||
                            (index->order != TT_SQL_NO_COLUMN && !is_sorted(&self, index->order));
    info->estimatedRows = (sqlite3_int64)self.rows + 1;
    info->estimatedCost = self.rows + 1;
    return self.plan;
}

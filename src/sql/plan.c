/* No constraint is omitted: SQLite tests each row again, so a scan may give too many. */
#include "sql/plan.h"

#include "sql/hints.h"

#include <math.h>

enum {
    /* What sqlite3_vtab_distinct() gives for GROUP BY and for DISTINCT. */
    WANTS_GROUPS = 1,
    WANTS_DISTINCT = 2,
    KNOWN_IN_CONSTRAINTS = 32, /* sqlite3_vtab_in() can tell of no later one */
    NONE = -1,                 /* as a constraint's number */
};

typedef struct {
    const tt_sql_schema *schema;
    tt_sql_column_facts *facts;
    tt_sql_freedom freedom;
    sqlite3_index_info *info;
    tt_sql_plan plan;
    int arguments;
    double rows; /* expected from one scan */
} planner;

static int column_of(const planner *self, int constraint)
{
    return self->info->aConstraint[constraint].iColumn;
}

static int op_of(const planner *self, int constraint)
{
    return self->info->aConstraint[constraint].op;
}

static bool is_sorted(const planner *self, int column)
{
    if (column == TT_SQL_ROWID)
        return true;
    tt_sql_column_facts *facts = &self->facts[column];
    if (!facts->order_known)
        facts->sorted =
            tt_sql_is_numeric(self->schema, column) && tt_sql_is_sorted(self->schema, column);
    facts->order_known = true;
    return facts->sorted;
}

static bool is_equality(int op)
{
    return op == SQLITE_INDEX_CONSTRAINT_EQ || op == SQLITE_INDEX_CONSTRAINT_IS;
}

bool tt_sql_is_plain_equality(sqlite3_index_info *info, int constraint)
{
    return is_equality(info->aConstraint[constraint].op) && constraint < KNOWN_IN_CONSTRAINTS &&
           !sqlite3_vtab_in(info, constraint, -1) &&
           sqlite3_stricmp(sqlite3_vtab_collation(info, constraint), "BINARY") == 0;
}

/*
 * SQLite runs `x IN (...)` as one scan for each value, and tests the rows against the bare value.
 * That loses the rule by which '007' is in a list of integers, so text is not searched for an IN.
 */
static bool is_key(const planner *self, int constraint)
{
    if (!self->info->aConstraint[constraint].usable || !is_equality(op_of(self, constraint)))
        return false;
    return tt_sql_converts_text(self->schema, column_of(self, constraint)) ||
           (self->freedom == TT_SQL_ANY_INDEX && tt_sql_is_plain_equality(self->info, constraint));
}

static tt_sql_bound use(planner *self, int constraint)
{
    if (constraint == NONE)
        return (tt_sql_bound){0};
    self->info->aConstraintUsage[constraint].argvIndex = ++self->arguments;
    const int op = op_of(self, constraint);
    const bool excluded = op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_LT;
    /* A hint stands for a comparison with an expression, which converts nothing. */
    const bool converts_text =
        op < TT_SQL_AT_LEAST && tt_sql_converts_text(self->schema, column_of(self, constraint));
    return (tt_sql_bound){self->arguments, excluded, converts_text};
}

static bool choose_rowid(planner *self)
{
    for (int i = 0; i < self->info->nConstraint; i++) {
        if (column_of(self, i) == TT_SQL_ROWID && is_key(self, i)) {
            self->plan.index.order = TT_SQL_ROWID;
            self->plan.lower = self->plan.upper = use(self, i);
            self->rows = 0;
            return true;
        }
    }
    return false;
}

static void choose_keys(planner *self)
{
    tt_sql_index_spec *index = &self->plan.index;
    for (int i = 0; i < self->info->nConstraint && index->key_count < TT_SQL_MAX_KEYS; i++) {
        if (!is_key(self, i))
            continue;
        tt_sql_column_facts *facts = &self->facts[column_of(self, i)];
        if (facts->match_chance == 0)
            facts->match_chance = tt_sql_match_chance(self->schema, column_of(self, i));
        self->rows *= facts->match_chance;
        if (op_of(self, i) == SQLITE_INDEX_CONSTRAINT_IS)
            self->plan.null_keys |= 1U << index->key_count;
        index->keys[index->key_count++] = column_of(self, i);
        use(self, i);
    }
}

static bool is_literal(const planner *self, int constraint)
{
    sqlite3_value *value = NULL;
    return sqlite3_vtab_rhs_value(self->info, constraint, &value) == SQLITE_OK;
}

/* A bound that comes from another table varies by scan, and so is worth an index. */
static bool varies(const planner *self, int constraint)
{
    return constraint != NONE && !is_literal(self, constraint);
}

/* Text has no ranges: whether '10' is below '9' depends on a type that SQLite does not pass on. */
static bool is_numeric_term(const planner *self, int constraint)
{
    return self->info->aConstraint[constraint].usable &&
           tt_sql_is_numeric(self->schema, column_of(self, constraint));
}

static bool is_bound(const planner *self, int constraint, bool upper)
{
    const int op = op_of(self, constraint);
    if (upper ? op == SQLITE_INDEX_CONSTRAINT_LT || op == SQLITE_INDEX_CONSTRAINT_LE
              : op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_GE)
        return is_numeric_term(self, constraint);
    return op == (upper ? TT_SQL_AT_MOST : TT_SQL_AT_LEAST) && is_numeric_term(self, constraint);
}

static int find_bound(const planner *self, int column, bool upper)
{
    int found = NONE;
    for (int i = 0; i < self->info->nConstraint; i++)
        if (column_of(self, i) == column && is_bound(self, i, upper) && !varies(self, found))
            found = i;
    return found;
}

/* A way to narrow a scan. Bounds are constraint numbers. */
typedef struct {
    int column;
    int lower;
    int upper;
    int earliest_end;
    int length_column; /* to add to the column of earliest_end */
    double share;      /* of the rows, that are expected within the bounds */
} range;

static const range whole_range = {TT_SQL_NO_COLUMN, NONE, NONE, NONE, TT_SQL_NO_COLUMN, 1};

/* The other column of the sum that a hint bounds, if this table has both. */
static int find_length(const planner *self, int constraint)
{
    if (!tt_sql_is_sum_hint(op_of(self, constraint)) || !is_numeric_term(self, constraint))
        return TT_SQL_NO_COLUMN;
    for (int i = 0; i < self->info->nConstraint; i++)
        if (op_of(self, i) == op_of(self, constraint) + 1 && is_numeric_term(self, i))
            return column_of(self, i);
    return TT_SQL_NO_COLUMN;
}

/* The other half of `start < a AND end > b`. A sum that begins with the start is the likeliest. */
static void find_earliest_end(const planner *self, range *found)
{
    for (int i = 0; i < self->info->nConstraint; i++) {
        const int length = find_length(self, i);
        const bool is_sum = length != TT_SQL_NO_COLUMN;
        if ((!is_sum && !is_bound(self, i, false)) || !varies(self, i))
            continue;
        const bool has_start = column_of(self, i) == found->column || length == found->column;
        if (found->earliest_end == NONE || has_start) {
            found->earliest_end = i;
            found->length_column = length;
        }
    }
}

static range range_of(const planner *self, int column)
{
    range found = whole_range;
    found.column = column;
    found.lower = find_bound(self, column, false);
    found.upper = find_bound(self, column, true);
    if (found.lower == NONE && found.upper == NONE)
        return found;
    if (varies(self, found.upper) && !varies(self, found.lower))
        find_earliest_end(self, &found);

    /* Two bounds from another table are an interval join, and intervals are short. */
    if (varies(self, found.upper) && varies(self, found.lower))
        found.share = 0.2 / pow(self->rows + 1, 0.75);
    else if (found.earliest_end != NONE)
        found.share = 0.21 / pow(self->rows + 1, 0.75);
    else if (found.lower != NONE && found.upper != NONE)
        found.share = 0.25;
    else
        found.share = 0.5;
    /* With literal bounds alone there is one scan, and sorting costs more than it saves. */
    const bool is_worth_it =
        varies(self, found.lower) || varies(self, found.upper) || is_sorted(self, column);
    return is_worth_it ? found : whole_range;
}

static bool is_asked_order(const planner *self, int column)
{
    return self->info->nOrderBy == 1 && self->info->aOrderBy[0].iColumn == column;
}

static void choose_range(planner *self)
{
    range best = whole_range;
    for (int i = 0; i < self->info->nConstraint; i++) {
        if (!is_bound(self, i, false) && !is_bound(self, i, true))
            continue;
        const range next = range_of(self, column_of(self, i));
        if (next.share < best.share ||
            (next.share == best.share && is_asked_order(self, next.column)))
            best = next;
    }
    self->plan.index.order = best.column;
    self->plan.lower = use(self, best.lower);
    self->plan.upper = use(self, best.upper);
    self->plan.earliest_end = use(self, best.earliest_end);
    if (best.earliest_end != NONE) {
        self->plan.index.end[0] = column_of(self, best.earliest_end);
        self->plan.index.end[1] = best.length_column;
    }
    self->rows *= best.share;
}

static bool choose_order(planner *self)
{
    if (self->info->nOrderBy != 1)
        return false;
    const struct sqlite3_index_orderby *asked = &self->info->aOrderBy[0];
    if (asked->desc && self->plan.earliest_end.argument)
        return false;
    if (self->plan.index.order == TT_SQL_NO_COLUMN && is_sorted(self, asked->iColumn))
        self->plan.index.order = asked->iColumn;
    if (self->plan.index.order != asked->iColumn)
        return false;
    self->plan.descending = asked->desc;
    return true;
}

/*
 * Hashing the rows into groups takes a fraction of the time that SQLite needs to sort them. The
 * groups are then fully sorted, since SQLite also takes their order for an ORDER BY that matches.
 */
static bool choose_groups(planner *self)
{
    const sqlite3_index_info *info = self->info;
    const int wish = sqlite3_vtab_distinct(self->info);
    if ((wish != WANTS_GROUPS && wish != WANTS_DISTINCT) || self->arguments > 0 ||
        info->nOrderBy == 0 || info->nOrderBy > TT_SQL_MAX_KEYS)
        return false;
    tt_sql_index_spec *index = &self->plan.index;
    index->ordered_groups = 1;
    for (int i = 0; i < info->nOrderBy; i++) {
        index->descending_keys |= info->aOrderBy[i].desc ? 1U << i : 0;
        index->keys[index->key_count++] = info->aOrderBy[i].iColumn;
    }
    return true;
}

tt_sql_plan tt_sql_choose_plan(const tt_sql_schema *schema, tt_sql_column_facts *facts,
                               tt_sql_freedom freedom, sqlite3_index_info *info)
{
    planner self = {schema, facts, freedom, info, .rows = (double)schema->table->row_count};
    tt_sql_index_spec *index = &self.plan.index;
    index->order = index->end[0] = index->end[1] = TT_SQL_NO_COLUMN;
    if (freedom != TT_SQL_NO_INDEX && !choose_rowid(&self)) {
        choose_keys(&self);
        choose_range(&self);
        info->orderByConsumed = choose_order(&self) || choose_groups(&self);
    }
    self.plan.needs_index = index->key_count > 0 || index->end[0] != TT_SQL_NO_COLUMN ||
                            (index->order != TT_SQL_NO_COLUMN && !is_sorted(&self, index->order));
    info->estimatedRows = (sqlite3_int64)self.rows + 1;
    info->estimatedCost = self.rows + 1;
    return self.plan;
}

#include "export/ordered.h"

enum {
    LONG_TEXT = 2 << 20
};

static tt_status write_text(const tt_output_part *part, tt_error *err)
{
    if (!tt_pool_await_ticket(part->pool, part->serving, part->number))
        return TT_STOPPED; /* another worker failed, and has the reason */
    return tt_output_flush(part->output, part->text, err);
}

tt_status tt_output_part_trim(const tt_output_part *part, tt_error *err)
{
    return part->text->len > LONG_TEXT ? write_text(part, err) : TT_OK;
}

tt_status tt_output_part_finish(const tt_output_part *part, tt_error *err)
{
    const tt_status status = write_text(part, err);
    if (status == TT_OK)
        tt_pool_next_ticket(part->pool, part->serving);
    return status;
}

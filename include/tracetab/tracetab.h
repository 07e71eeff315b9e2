/** All of libtracetab. Start at parser.h. */
#ifndef TRACETAB_TRACETAB_H
#define TRACETAB_TRACETAB_H

#include <tracetab/arrow.h>
#include <tracetab/base.h>
#include <tracetab/chrome.h>
#include <tracetab/classes.h>
#include <tracetab/compare.h>
#include <tracetab/csv.h>
#include <tracetab/gate.h>
#include <tracetab/health.h>
#include <tracetab/latency.h>
#include <tracetab/metrics.h>
#include <tracetab/parser.h>
#include <tracetab/query.h>
#include <tracetab/report.h>
#include <tracetab/stream.h>
#include <tracetab/table.h>
#include <tracetab/trace.h>
#include <tracetab/version.h>

#endif

/* Metrics, and judging them against a baseline and rules. */
#include "native.h"

static PyObject *new_gate(PyObject *module, PyObject *args)
{
    (void)module;
    tt_gate_options options = {.size = sizeof options};
    int allow_lost = 0;
    const char *baseline_path = NULL;
    const char *rules_path = NULL;
    const char *rules = NULL;
    if (!PyArg_ParseTuple(args, "zpyys", &options.tolerance, &allow_lost, &baseline_path,
                          &rules_path, &rules))
        return NULL;
    options.allow_lost = allow_lost;
    tt_error err;
    tt_gate *gate = NULL;
    tt_status status = tt_gate_new(&options, &gate, &err);
    if (status == TT_OK && *baseline_path)
        status = tt_gate_load_baseline(gate, baseline_path, &err);
    if (status == TT_OK && *rules_path)
        status = tt_gate_load_rules(gate, rules_path, &err);
    if (status == TT_OK && *rules)
        status = tt_gate_add_rules(gate, rules, &err);
    if (status == TT_OK)
        return wrap(HOLDS_GATE, gate, NULL);
    tt_gate_free(gate);
    return raise_error(&err);
}

static PyObject *measure(PyObject *module, PyObject *args)
{
    (void)module;
    tt_gate *gate = NULL;
    tt_trace *trace = NULL;
    if (!PyArg_ParseTuple(args, "O&O&", as_gate, &gate, as_trace, &trace))
        return NULL;
    tt_error err;
    tt_metrics *metrics = NULL;
    PyThreadState *thread = PyEval_SaveThread();
    const tt_status status = tt_gate_measure(gate, trace, &metrics, &err);
    PyEval_RestoreThread(thread);
    return status == TT_OK ? wrap(HOLDS_METRICS, metrics, NULL) : raise_error(&err);
}

static PyObject *combined_table(const tt_metrics *const *captures, size_t count)
{
    tt_error err;
    tt_metrics *combined = NULL;
    const tt_table *table = NULL;
    if (tt_metrics_combine(captures, count, &combined, &err) != TT_OK ||
        tt_metrics_table(combined, &table, &err) != TT_OK) {
        tt_metrics_free(combined);
        return raise_error(&err);
    }
    PyObject *owner = wrap(HOLDS_METRICS, combined, NULL);
    PyObject *result = owner ? wrap(HOLDS_TABLE, table, owner) : NULL;
    Py_XDECREF(owner);
    return result;
}

static PyObject *metrics_table(PyObject *module, PyObject *args)
{
    (void)module;
    const size_t count = (size_t)PyTuple_Size(args);
    const tt_metrics **captures = PyMem_New(const tt_metrics *, count);
    if (!captures)
        return PyErr_NoMemory();
    size_t taken = 0;
    while (taken < count && as_metrics(PyTuple_GetItem(args, (Py_ssize_t)taken), &captures[taken]))
        taken++;
    PyObject *result = taken == count ? combined_table(captures, count) : NULL;
    PyMem_Free(captures);
    return result;
}

/* The fields of tracetab.Finding, in order. */
static PyObject *finding_tuple(const tt_finding *finding)
{
    static const char *const outcomes[] = {
        [TT_FINDING_FAILED] = "failed", [TT_FINDING_MISSING] = "missing",
        [TT_FINDING_GONE] = "gone",     [TT_FINDING_IMPROVED] = "improved",
        [TT_FINDING_PASSED] = "passed", [TT_FINDING_UNJUDGED] = "unjudged",
    };
    return Py_BuildValue("(ssssddds)", outcomes[finding->outcome], finding->label,
                         finding->metric.name, finding->metric.key, finding->metric.value,
                         finding->expected, finding->limit, finding->remark);
}

static PyObject *judge(PyObject *module, PyObject *args)
{
    (void)module;
    tt_gate *gate = NULL;
    tt_metrics *metrics = NULL;
    if (!PyArg_ParseTuple(args, "O&O&", as_gate, &gate, as_metrics, &metrics))
        return NULL;
    tt_error err;
    tt_verdict *verdict = NULL;
    if (tt_gate_judge(gate, metrics, &verdict, &err) != TT_OK)
        return raise_error(&err);
    PyObject *findings = PyList_New(0);
    for (size_t i = 0; findings && i < verdict->finding_count; i++)
        if (!append_new(findings, finding_tuple(&verdict->findings[i])))
            Py_CLEAR(findings);
    PyObject *passed = verdict->result == TT_VERDICT_PASSED ? Py_True : Py_False;
    PyObject *result = findings ? Py_BuildValue("(OzN)", passed, verdict->trouble, findings) : NULL;
    tt_verdict_free(verdict);
    return result;
}

PyMethodDef gate_functions[] = {
    {"new_gate", new_gate, METH_VARARGS},
    {"measure", measure, METH_VARARGS},
    {"metrics_table", metrics_table, METH_VARARGS},
    {"judge", judge, METH_VARARGS},
    {NULL},
};

-- Every way to quote a name.
select "a ""b""", [order], `group`, 'it''s', x'41', 1e3 /* sched_switch */
from sched_wakeup w where w.pid = 0x10;

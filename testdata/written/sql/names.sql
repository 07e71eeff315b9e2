-- Every way to quote a name.
select "a ""b""", [order], `group`, 'it''s', x'41', 1e3 /* sched_switch */
from sched_wakeup w where w.pid = 0x10;
with w(a) as (select 1) select * from w, (x join y) where (a, b) in z and s.t + s.d - 1 >= :p
  and t between s and (s + d) and max(a.s, b.s) < min(a.s + a.d, b.e) or 1.5e-3 > -x;

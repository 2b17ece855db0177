"""Importing routines at two sizes, ten times apart: `python -m tests.benchmarks.routines [ROUTINES]`.

Exits 1 if ten times the routines cost more than twelve times the processor time. Start-up is not counted.
"""

import gc
import sys
import time

from tests.support.sql_imports import Imported

MOST_GROWTH = 12
COLUMNS = "id int, a int, b int, c int"
SHARED = f"""
create table run_log (step int, rows_written int)
create table first_source ({COLUMNS})
go
create proc note @step int, @rows int as insert run_log values (@step, @rows)
go
create function scaled(@v int) returns int as begin return @v * 100 end
go
"""


def load(n):
    """A procedure as warehouses have them, with a temporary table, a cursor, logging and a handler."""
    return f"""
create table raw_{n} ({COLUMNS})
create table mart_{n} ({COLUMNS})
go
create proc load_{n} as
declare @id int, @b int, @rows int, @since int = (select max(c) from mart_{n})
begin try
  select id, s.scaled(a) as a, b, c into #work from raw_{n} where c > @since
  insert mart_{n} (id, a, c) select id, a, c from #work
  declare each_row cursor for select id, b from #work
  open each_row
  fetch each_row into @id, @b
  while @@fetch_status = 0 begin
    if @b > 0 update mart_{n} set b = @b where id = @id
    fetch each_row into @id, @b
  end
  select @rows = count(*) from #work
  exec note {n}, @rows
end try
begin catch
  exec note {n}, 0;
  throw
end catch
go
"""


def warehouse(count):
    calls = "".join(f"exec load_{n}\n" for n in range(count))
    return "".join([SHARED, *map(load, range(count)), f"create proc load_all as\n{calls}"])


def chain(count):
    """Each procedure writes its argument, and hands it to the next."""
    links = (
        f"create table t_{n} (v int)\ngo\n"
        f"create proc p_{n} @v int as insert t_{n} values (@v) exec p_{n + 1} @v\ngo\n"
        for n in range(count)
    )
    ends = f"create proc p_{count} @v int as return\ngo\n"
    return "".join([SHARED, *links, ends, "declare @v int = (select a from first_source) exec p_0 @v"])


def seconds(script):
    gc.collect()
    gc.disable()  # As it is during a compile.
    started = time.process_time()
    imported = Imported("tsql", script)
    assert not imported.findings, imported.messages()
    return time.process_time() - started


def main(routines="1000"):
    sizes, failed = (int(routines) // 10, int(routines)), False
    print(f"| shape | {sizes[0]:,} routines | {sizes[1]:,} routines | time |\n{'| --- ' * 4}|")
    for shape in (warehouse, chain):
        seconds(shape(2))
        small, large = (min(seconds(shape(size)) for _ in range(2)) for size in sizes)
        print(f"| {shape.__name__} | {small:.2f} s | {large:.2f} s | {large / small:.1f} x |", flush=True)
        failed |= large / small > MOST_GROWTH
    sys.exit(failed)


if __name__ == "__main__":
    main(*sys.argv[1:])

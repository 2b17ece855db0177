"""What a trigger sees, and what it runs."""

from lineagec.inputs.sql.routines.contents import Content
from lineagec.inputs.sql.routines.execution import Execution
from lineagec.inputs.sql.routines.frames import last
from lineagec.inputs.sql.routines.model import DataType, Routine, Steps
from lineagec.inputs.sql.routines.variables import Variables


def fired_body(trigger: Routine, variables: Variables) -> Steps:
    """Declare the rows that fire a trigger, and return its body."""
    assert trigger.firing is not None
    program = variables.program
    frame, (name, rows, condition, function) = variables.frame, trigger.firing
    if last(name).key.upper() in ("DATABASE", "SCHEMA", "ALL"):
        return trigger.body
    table = program.stored_table(name, frame)
    for row in rows:
        variable = variables.declare(row, DataType(table.names() if table.complete else ()))
        variable.stands_for = table
        frame.write(variable, Content(row=table.relation()))
    with program.reporting(frame, trigger.offset, "condition"):
        frame.guards = Execution(variables).condition(condition)
    if not function:
        return trigger.body
    if not (found := program.library.find(function, frame)):
        program.note_missing(".".join(part.text for part in function if part), frame.origin(trigger.offset))
        return ()
    frame.place = found[-1].place
    program.fired.add(found[-1])
    return found[-1].routine.body

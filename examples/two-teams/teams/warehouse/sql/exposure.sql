create table loan (id int, state text, drawn numeric, undrawn numeric, note text);

create view exposure as
select id, note, drawn + undrawn * 0.75 as amount
from loan
where state = 'open';

create view audience as
select
  lower(m.email) as email,
  t.spent
from member m
join member_total t on t.member_id = m.id
where m.opted_in;

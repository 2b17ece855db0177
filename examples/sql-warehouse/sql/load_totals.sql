insert into member_total (member_id, spent)
select member_id, sum(quantity * price)
from purchase
group by member_id;

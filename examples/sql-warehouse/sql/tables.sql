create table member (id int, name text, email text, opted_in boolean);
create table purchase (id int, member_id int, quantity int, price numeric);
create table member_total (member_id int, spent numeric);

-- For H2 and PostgreSQL alike. Order n is for article n.
create table if not exists curfew_demo_orders (
  id integer primary key,
  sku integer not null,
  customer varchar(40) not null
);

insert into curfew_demo_orders
select n, n, 'customer ' || n from generate_series(1, 1000) as series (n)
where n not in (select id from curfew_demo_orders);

create table if not exists curfew_demo_locks (
  holder varchar(36) primary key,
  sku integer not null
);

-- A run that was killed may have left some.
delete from curfew_demo_locks;

create table product as select id, id * 7 as price from generate_series(0, 999) id;
alter table product add primary key (id);

-- A write is an order, its two lines and one more sale on a shelf. Writes queue for the shelves.
create table orders (id int primary key, commit_seconds float8 not null);
create table line (order_id int not null, position int not null);
create table shelf as select id, 0 as sold from generate_series(0, 15) id;
alter table shelf add primary key (id);

-- Runs inside the commit, which it delays or, for a negative time, rejects.
create function at_commit() returns trigger language plpgsql as $$
begin
  if new.commit_seconds < 0 then
    raise check_violation;
  end if;
  perform pg_sleep(new.commit_seconds);
  return null;
end $$;

create constraint trigger at_commit after insert on orders initially deferred
  for each row when (new.commit_seconds <> 0) execute function at_commit();

-- Held for the whole run.
select pg_advisory_lock(1);

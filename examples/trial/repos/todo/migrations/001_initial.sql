create table tasks (id integer primary key, title text not null, due text not null);

// The tables of the catalog that have rows. `declarations.hpp` explains the notation.

#include "sources/system/declarations.hpp"

namespace weft::system {

const std::string_view kPostgresTables = R"(
pg_namespace 2615 system schemas: oid:oid=$schema_oid nspname=$schema nspowner:oid=10 nspacl:_aclitem
pg_class 1259 system tables views keys: oid:oid=$oid relname=$name relnamespace:oid=$schema_oid reltype:oid=0
  reloftype:oid=0 relowner:oid=10 relam:oid=$method relfilenode:oid=0 reltablespace:oid=0 relpages:int4=0
  reltuples:float4=$rows relallvisible:int4=0 reltoastrelid:oid=0 relhasindex:bool=$may_have_keys relisshared:bool=f
  relpersistence=p relkind=$kind relnatts:int2=$width relchecks:int2=0 relhasrules:bool=f relhastriggers:bool=f
  relhassubclass:bool=f relrowsecurity:bool=f relforcerowsecurity:bool=f relispopulated:bool=t relreplident=d
  relispartition:bool=f relrewrite:oid=0 relfrozenxid:xid=0 relminmxid:xid=0 relacl:_aclitem reloptions:_text
  relpartbound
pg_attribute 1249 system tables views keys columns: attrelid:oid=$oid attname=$column atttypid:oid=$column_type
  attstattarget:int4=-1 attlen:int2=$column_length attnum:int2=$position attndims:int4=$dimensions attcacheoff:int4=-1
  atttypmod:int4=$modifier attbyval:bool=$is_by_value attalign=$alignment attstorage=$storage attcompression=
  attnotnull:bool=$not_null atthasdef:bool=f atthasmissing:bool=f attidentity= attgenerated= attisdropped:bool=f
  attislocal:bool=t attinhcount:int4=0 attcollation:oid=$collation attacl:_aclitem attoptions:_text attfdwoptions:_text
  attmissingval
pg_index 2610 keys: indexrelid:oid=$oid indrelid:oid=$table_oid indnatts:int2=$width indnkeyatts:int2=$width
  indisunique:bool=t indnullsnotdistinct:bool=f indisprimary:bool=$is_primary indisexclusion:bool=f indimmediate:bool=t
  indisclustered:bool=f indisvalid:bool=t indcheckxmin:bool=f indisready:bool=t indislive:bool=t indisreplident:bool=f
  indkey:int2vector=$key_columns indcollation:oidvector=$key_zeros indclass:oidvector=$key_classes
  indoption:int2vector=$key_zeros indexprs indpred
pg_constraint 2606 keys: oid:oid=$oid conname=$name connamespace:oid=$schema_oid contype=$key_letter
  condeferrable:bool=f condeferred:bool=f convalidated:bool=t conrelid:oid=$table_oid contypid:oid=0 conindid:oid=$oid
  conparentid:oid=0 confrelid:oid=0 confupdtype=$blank confdeltype=$blank confmatchtype=$blank conislocal:bool=t
  coninhcount:int4=0 connoinherit:bool=t conkey:_int2=$key_columns confkey:_int2 conpfeqop:_oid conppeqop:_oid
  conffeqop:_oid confdelsetcols:_int2 conexclop:_oid conbin
pg_tables 12033 system tables: schemaname=$schema tablename=$name tableowner=$user tablespace
  hasindexes:bool=$may_have_keys hasrules:bool=f hastriggers:bool=f rowsecurity:bool=f
pg_views 12028 system views: schemaname=$schema viewname=$name viewowner=$user definition=$view_query
pg_indexes 12043 keys: schemaname=$schema tablename=$table indexname=$name tablespace indexdef=$index_definition
pg_stat_user_tables 12161 tables: relid:oid=$oid schemaname=$schema relname=$name seq_scan:int8 seq_tup_read:int8
  idx_scan:int8 idx_tup_fetch:int8 n_tup_ins:int8 n_tup_upd:int8 n_tup_del:int8 n_tup_hot_upd:int8
  n_live_tup:int8 n_dead_tup:int8 n_mod_since_analyze:int8 n_ins_since_vacuum:int8 last_vacuum:timestamptz
  last_autovacuum:timestamptz last_analyze:timestamptz last_autoanalyze:timestamptz vacuum_count:int8
  autovacuum_count:int8 analyze_count:int8 autoanalyze_count:int8

pg_type 1247 types: oid:oid=$type_oid typname=$type_name typnamespace:oid=11 typowner:oid=10 typlen:int2=$column_length
  typbyval:bool=$is_by_value typtype=$type_kind typcategory=$category typispreferred:bool=$is_preferred
  typisdefined:bool=t typdelim=, typrelid:oid=$zero typsubscript:regproc=0 typelem:oid=$element typarray:oid=$array
  typinput:regproc=$input typoutput:regproc=$output typreceive:regproc=$receive typsend:regproc=$send
  typmodin:regproc=0 typmodout:regproc=0 typanalyze:regproc=0 typalign=$alignment typstorage=$storage typnotnull:bool=f
  typbasetype:oid=0 typtypmod:int4=-1 typndims:int4=0 typcollation:oid=$collation typdefaultbin typdefault
  typacl:_aclitem [oid>0] [typrelid=0]
pg_proc 1255 routines: oid:oid=$routine_oid proname=$routine pronamespace:oid=11 proowner:oid=10 prolang:oid=12
  procost:float4=1 prorows:float4=0 provariadic:oid=0 prosupport:regproc=0 prokind=$routine_kind prosecdef:bool=f
  proleakproof:bool=f proisstrict:bool=$is_strict proretset:bool=f provolatile=$volatility proparallel=s
  pronargs:int2=$arity pronargdefaults:int2=0 prorettype:oid=$result proargtypes:oidvector=$arguments
  proallargtypes:_oid proargmodes:_char proargnames:_text proargdefaults protrftypes:_oid prosrc=$routine probin
  prosqlbody proconfig:_text proacl:_aclitem
pg_settings 12104 settings: name=$setting_name setting=$setting unit=$unit category short_desc=$description extra_desc
  context=$context vartype=$setting_type source min_val max_val enumvals:_text boot_val reset_val sourcefile
  sourceline:int4 pending_restart:bool=f

pg_database 1262 listed: oid:oid=5 datname=$database datdba:oid=10 encoding:int4=6 datlocprovider=c datistemplate:bool=f
  datallowconn:bool=t datconnlimit:int4=-1 datfrozenxid:xid=0 datminmxid:xid=0 dattablespace:oid=1663 datcollate=C
  datctype=C.UTF-8 daticulocale datcollversion datacl:_aclitem
pg_roles 12000 listed: rolname=$user rolsuper:bool=f rolinherit:bool=t rolcreaterole:bool=f rolcreatedb:bool=f
  rolcanlogin:bool=t rolreplication:bool=f rolconnlimit:int4=-1 rolpassword=******** rolvaliduntil:timestamptz
  rolbypassrls:bool=f rolconfig:_text oid:oid=10
pg_authid 1260 listed: oid:oid=10 rolname=$user rolsuper:bool=f rolinherit:bool=t rolcreaterole:bool=f
  rolcreatedb:bool=f rolcanlogin:bool=t rolreplication:bool=f rolbypassrls:bool=f rolconnlimit:int4=-1 rolpassword
  rolvaliduntil:timestamptz
pg_user 12014 listed: usename=$user usesysid:oid=10 usecreatedb:bool=f usesuper:bool=f userepl:bool=f
  usebypassrls:bool=f passwd=******** valuntil:timestamptz useconfig:_text
pg_am 2601 listed: oid:oid=2|403 amname=heap|btree amhandler:regproc=0 amtype=t|i
pg_opclass 2616 listed: oid:oid=10000 opcmethod:oid=403 opcname=default_ops opcnamespace:oid=11 opcowner:oid=10
  opcfamily:oid=0 opcintype:oid=2283 opcdefault:bool=t opckeytype:oid=0
pg_collation 3456 listed: oid:oid=100|950|951 collname=default|C|POSIX collnamespace:oid=11 collowner:oid=10
  collprovider=d|c|c collisdeterministic:bool=t collencoding:int4=-1 collcollate=C collctype=C colliculocale collversion
pg_language 2612 listed: oid:oid=12 lanname=internal lanowner:oid=10 lanispl:bool=f lanpltrusted:bool=f
  lanplcallfoid:oid=0 laninline:oid=0 lanvalidator:oid=0 lanacl:_aclitem
pg_tablespace 1213 listed: oid:oid=1663 spcname=pg_default spcowner:oid=10 spcacl:_aclitem spcoptions:_text
)";

const std::string_view kStandardTables = R"(
schemata 13382 schemas: catalog_name=$database schema_name=$schema schema_owner=$user default_character_set_catalog
  default_character_set_schema default_character_set_name sql_path
tables 13425 tables views: table_catalog=$database table_schema=$schema table_name=$name table_type=$table_type
  self_referencing_column_name reference_generation user_defined_type_catalog user_defined_type_schema
  user_defined_type_name is_insertable_into=$is_insertable is_typed=NO commit_action
views 13483 views: table_catalog=$database table_schema=$schema table_name=$name view_definition=$view_statement
  check_option=NONE is_updatable=NO is_insertable_into=NO is_trigger_updatable=NO is_trigger_deletable=NO
  is_trigger_insertable_into=NO
columns 13295 tables views columns: table_catalog=$database table_schema=$schema table_name=$name column_name=$column
  ordinal_position:int4=$position column_default is_nullable=$is_nullable data_type=$standard_type
  character_maximum_length:int4 character_octet_length:int4 numeric_precision:int4=$precision
  numeric_precision_radix:int4=$radix numeric_scale:int4=$scale datetime_precision:int4=$time_precision interval_type
  interval_precision:int4 character_set_catalog character_set_schema character_set_name collation_catalog
  collation_schema collation_name domain_catalog domain_schema domain_name udt_catalog=$database udt_schema=pg_catalog
  udt_name=$type_name scope_catalog scope_schema scope_name maximum_cardinality:int4 dtd_identifier=$position
  is_self_referencing=NO is_identity=NO identity_generation identity_start identity_increment identity_maximum
  identity_minimum identity_cycle=NO is_generated=NEVER generation_expression is_updatable=NO
table_constraints 13411 keys: constraint_catalog=$database constraint_schema=$schema constraint_name=$name
  table_catalog=$database table_schema=$schema table_name=$table constraint_type=$key_type is_deferrable=NO
  initially_deferred=NO enforced=YES nulls_distinct
key_column_usage 13329 keys columns: constraint_catalog=$database constraint_schema=$schema constraint_name=$name
  table_catalog=$database table_schema=$schema table_name=$table column_name=$column ordinal_position:int4=$position
  position_in_unique_constraint:int4
constraint_column_usage 13300 keys columns: table_catalog=$database table_schema=$schema table_name=$table
  column_name=$column constraint_catalog=$database constraint_schema=$schema constraint_name=$name
table_privileges 13416 tables views: grantor=$user grantee=$user table_catalog=$database table_schema=$schema
  table_name=$name privilege_type=SELECT is_grantable=NO with_hierarchy=NO
role_table_grants 13421 tables views: grantor=$user grantee=$user table_catalog=$database table_schema=$schema
  table_name=$name privilege_type=SELECT is_grantable=NO with_hierarchy=NO
column_privileges 13285 tables views columns: grantor=$user grantee=$user table_catalog=$database table_schema=$schema
  table_name=$name column_name=$column privilege_type=SELECT is_grantable=NO
character_sets 13250 listed: character_set_catalog character_set_schema character_set_name=UTF8 character_repertoire=UCS
  form_of_use=UTF8 default_collate_catalog=$database default_collate_schema default_collate_name
information_schema_catalog_name 13226 listed: catalog_name=$database

check_constraints 13260: constraint_catalog constraint_schema constraint_name check_clause
referential_constraints 13339: constraint_catalog constraint_schema constraint_name unique_constraint_catalog
  unique_constraint_schema unique_constraint_name match_option update_rule delete_rule
domains 13320: domain_catalog domain_schema domain_name data_type character_maximum_length:int4 numeric_precision:int4
  numeric_scale:int4 domain_default udt_catalog udt_schema udt_name
routines 13377: specific_catalog specific_schema specific_name routine_catalog routine_schema routine_name routine_type
  data_type type_udt_schema type_udt_name routine_body routine_definition external_name external_language
  is_deterministic sql_data_access security_type created:timestamptz last_altered:timestamptz
parameters 13334: specific_catalog specific_schema specific_name ordinal_position:int4 parameter_mode parameter_name
  data_type character_maximum_length:int4 numeric_precision:int4 numeric_scale:int4 udt_catalog udt_schema udt_name
  parameter_default
sequences 13386: sequence_catalog sequence_schema sequence_name data_type numeric_precision:int4
  numeric_precision_radix:int4 numeric_scale:int4 start_value minimum_value maximum_value increment cycle_option
triggers 13440: trigger_catalog trigger_schema trigger_name event_manipulation event_object_catalog event_object_schema
  event_object_table action_order:int4 action_condition action_statement action_orientation action_timing
)";

}  // namespace weft::system

// The tables of the catalog for which Weft has nothing. Clients join them all the same.

#include "sources/system/declarations.hpp"

namespace weft::system {

const std::string_view kEmptyPostgresTables = R"(
pg_aggregate 2600: aggfnoid:regproc aggkind aggnumdirectargs:int2 aggtransfn:regproc aggfinalfn:regproc
  aggcombinefn:regproc aggserialfn:regproc aggdeserialfn:regproc aggmtransfn:regproc aggminvtransfn:regproc
  aggmfinalfn:regproc aggfinalextra:bool aggmfinalextra:bool aggfinalmodify aggmfinalmodify aggsortop:oid
  aggtranstype:oid aggtransspace:int4 aggmtranstype:oid aggmtransspace:int4 agginitval aggminitval
pg_amop 2602: oid:oid amopfamily:oid amoplefttype:oid amoprighttype:oid amopstrategy:int2 amoppurpose amopopr:oid
  amopmethod:oid amopsortfamily:oid
pg_amproc 2603: oid:oid amprocfamily:oid amproclefttype:oid amprocrighttype:oid amprocnum:int2 amproc:regproc
pg_attrdef 2604: oid:oid adrelid:oid adnum:int2 adbin
pg_auth_members 1261: roleid:oid member:oid grantor:oid admin_option:bool
pg_available_extensions 12081: name default_version installed_version comment
pg_cast 2605: oid:oid castsource:oid casttarget:oid castfunc:oid castcontext castmethod
pg_conversion 2607: oid:oid conname connamespace:oid conowner:oid conforencoding:int4 contoencoding:int4 conproc:regproc
  condefault:bool
pg_db_role_setting 2964: setdatabase:oid setrole:oid setconfig:_text
pg_default_acl 826: oid:oid defaclrole:oid defaclnamespace:oid defaclobjtype defaclacl:_aclitem
pg_depend 2608: classid:oid objid:oid objsubid:int4 refclassid:oid refobjid:oid refobjsubid:int4 deptype
pg_description 2609: objoid:oid classoid:oid objsubid:int4 description
pg_enum 3501: oid:oid enumtypid:oid enumsortorder:float4 enumlabel
pg_event_trigger 3466: oid:oid evtname evtevent evtowner:oid evtfoid:oid evtenabled evttags:_text
pg_extension 3079: oid:oid extname extowner:oid extnamespace:oid extrelocatable:bool extversion extconfig:_oid
  extcondition:_text
pg_foreign_data_wrapper 2328: oid:oid fdwname fdwowner:oid fdwhandler:oid fdwvalidator:oid fdwacl:_aclitem
  fdwoptions:_text
pg_foreign_server 1417: oid:oid srvname srvowner:oid srvfdw:oid srvtype srvversion srvacl:_aclitem srvoptions:_text
pg_foreign_table 3118: ftrelid:oid ftserver:oid ftoptions:_text
pg_group 12010: groname grosysid:oid grolist:_oid
pg_inherits 2611: inhrelid:oid inhparent:oid inhseqno:int4 inhdetachpending:bool
pg_init_privs 3394: objoid:oid classoid:oid objsubid:int4 privtype initprivs:_aclitem
pg_largeobject_metadata 2995: oid:oid lomowner:oid lomacl:_aclitem
pg_locks 12073: locktype database:oid relation:oid page:int4 tuple:int2 virtualxid transactionid:xid classid:oid
  objid:oid objsubid:int2 virtualtransaction pid:int4 mode granted:bool fastpath:bool waitstart:timestamptz
pg_matviews 12038: schemaname matviewname matviewowner tablespace hasindexes:bool ispopulated:bool definition
pg_operator 2617: oid:oid oprname oprnamespace:oid oprowner:oid oprkind oprcanmerge:bool oprcanhash:bool oprleft:oid
  oprright:oid oprresult:oid oprcom:oid oprnegate:oid oprcode:regproc oprrest:regproc oprjoin:regproc
pg_opfamily 2753: oid:oid opfmethod:oid opfname opfnamespace:oid opfowner:oid
pg_parameter_acl 6243: oid:oid parname paracl:_aclitem
pg_partitioned_table 3350: partrelid:oid partstrat partnatts:int2 partdefid:oid partattrs:int2vector partclass:oidvector
  partcollation:oidvector partexprs
pg_policies 12018: schemaname tablename policyname permissive roles:_text cmd qual with_check
pg_policy 3256: oid:oid polname polrelid:oid polcmd polpermissive:bool polroles:_oid polqual polwithcheck
pg_prepared_xacts 12090: transaction:xid gid prepared:timestamptz owner database
pg_publication 6104: oid:oid pubname pubowner:oid puballtables:bool pubinsert:bool pubupdate:bool pubdelete:bool
  pubtruncate:bool pubviaroot:bool
pg_publication_namespace 6237: oid:oid pnpubid:oid pnnspid:oid
pg_publication_rel 6106: oid:oid prpubid:oid prrelid:oid prqual prattrs:int2vector
pg_range 3541: rngtypid:oid rngsubtype:oid rngmultitypid:oid rngcollation:oid rngsubopc:oid rngcanonical:regproc
  rngsubdiff:regproc
pg_replication_slots 12257: slot_name plugin slot_type datoid:oid database temporary:bool active:bool active_pid:int4
  xmin:xid catalog_xmin:xid restart_lsn confirmed_flush_lsn wal_status safe_wal_size:int8 two_phase:bool
pg_rewrite 2618: oid:oid rulename ev_class:oid ev_type ev_enabled is_instead:bool ev_qual ev_action
pg_rules 12023: schemaname tablename rulename definition
pg_seclabel 3596: objoid:oid classoid:oid objsubid:int4 provider label
pg_sequence 2224: seqrelid:oid seqtypid:oid seqstart:int8 seqincrement:int8 seqmax:int8 seqmin:int8 seqcache:int8
  seqcycle:bool
pg_sequences 12048: schemaname sequencename sequenceowner data_type:regtype start_value:int8 min_value:int8
  max_value:int8 increment_by:int8 cycle:bool cache_size:int8 last_value:int8
pg_shdepend 1214: dbid:oid classid:oid objid:oid objsubid:int4 refclassid:oid refobjid:oid deptype
pg_shdescription 2396: objoid:oid classoid:oid description
pg_shseclabel 3592: objoid:oid classoid:oid provider label
pg_stat_activity 12222: datid:oid datname pid:int4 leader_pid:int4 usesysid:oid usename application_name client_addr
  client_hostname client_port:int4 backend_start:timestamptz xact_start:timestamptz query_start:timestamptz
  state_change:timestamptz wait_event_type wait_event state backend_xid:xid backend_xmin:xid query_id:int8 query
  backend_type
pg_stat_gssapi 12253: pid:int4 gss_authenticated:bool principal encrypted:bool
pg_stat_ssl 12249: pid:int4 ssl:bool version cipher bits:int4 client_dn client_serial:numeric issuer_dn
pg_stat_user_indexes 12192: relid:oid indexrelid:oid schemaname relname indexrelname idx_scan:int8 idx_tup_read:int8
  idx_tup_fetch:int8
pg_statistic_ext 3381: oid:oid stxrelid:oid stxname stxnamespace:oid stxowner:oid stxstattarget:int4 stxkeys:int2vector
  stxkind:_char stxexprs
pg_stats 12053: schemaname tablename attname inherited:bool null_frac:float4 avg_width:int4 n_distinct:float4
  most_common_vals most_common_freqs:_float4 histogram_bounds correlation:float4 most_common_elems
  most_common_elem_freqs:_float4 elem_count_histogram:_float4
pg_subscription 6100: oid:oid subdbid:oid subskiplsn subname subowner:oid subenabled:bool subbinary:bool substream:bool
  subtwophasestate subdisableonerr:bool subconninfo subslotname subsynccommit subpublications:_text
pg_trigger 2620: oid:oid tgrelid:oid tgparentid:oid tgname tgfoid:oid tgtype:int2 tgenabled tgisinternal:bool
  tgconstrrelid:oid tgconstrindid:oid tgconstraint:oid tgdeferrable:bool tginitdeferred:bool tgnargs:int2
  tgattr:int2vector tgargs:bytea tgqual tgoldtable tgnewtable
pg_ts_config 3602: oid:oid cfgname cfgnamespace:oid cfgowner:oid cfgparser:oid
pg_ts_dict 3600: oid:oid dictname dictnamespace:oid dictowner:oid dicttemplate:oid dictinitoption
pg_ts_parser 3601: oid:oid prsname prsnamespace:oid prsstart:regproc prstoken:regproc prsend:regproc prsheadline:regproc
  prslextype:regproc
pg_ts_template 3764: oid:oid tmplname tmplnamespace:oid tmplinit:regproc tmpllexize:regproc
pg_user_mapping 1418: oid:oid umuser:oid umserver:oid umoptions:_text
pg_user_mappings 12327: umid:oid srvid:oid srvname umuser:oid usename umoptions:_text
)";

}  // namespace weft::system

#pragma once

#include <mongoc/mongoc.h>

#include <memory>

#include "base/shared_library.hpp"

// It is exported, but in no public header.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" mongoc_stream_t* mongoc_client_default_stream_initiator(const mongoc_uri_t* uri,
                                                                   const mongoc_host_list_t* host, void* client,
                                                                   bson_error_t* failure);

namespace weft::mongodb {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;
using OwnedBson = Owned<_bson_t>;  // `bson_t` has an alignment that a template would drop
using OwnedText = std::unique_ptr<char, void (*)(void*)>;

/// The functions of libmongoc, and of the libbson that it brings, that Weft calls. Loading them takes longer than the
/// rest of Weft's start, so it waits for the first connection.
struct Libmongoc {
  static const Libmongoc& get() {
    static const Libmongoc kLoaded;
    return kLoaded;
  }

  Libmongoc() {
    mongoc_log_set_handler(nullptr, nullptr);  // its warnings go to standard error, and quote addresses
    mongoc_init();
  }

  SharedLibrary library{"libmongoc-1.0.so.0", "libmongoc-1.0-0"};
  WEFT_LOAD(mongoc_init);
  WEFT_LOAD(mongoc_log_set_handler);
  WEFT_LOAD(mongoc_uri_new_with_error);
  WEFT_LOAD(mongoc_uri_get_database);
  WEFT_LOAD(mongoc_uri_get_option_as_int32);
  WEFT_LOAD(mongoc_uri_set_option_as_int32);
  WEFT_LOAD(mongoc_uri_get_hosts);
  WEFT_LOAD(mongoc_uri_get_replica_set);
  WEFT_LOAD(mongoc_uri_get_tls);
  WEFT_LOAD(mongoc_uri_destroy);
  WEFT_LOAD(mongoc_stream_destroy);
  WEFT_LOAD(mongoc_client_set_stream_initiator);
  WEFT_LOAD(mongoc_client_default_stream_initiator);
  WEFT_LOAD(mongoc_client_new_from_uri_with_error);
  WEFT_LOAD(mongoc_client_set_error_api);
  WEFT_LOAD(mongoc_client_read_command_with_opts);
  WEFT_LOAD(mongoc_client_get_database);
  WEFT_LOAD(mongoc_client_get_collection);
  WEFT_LOAD(mongoc_client_destroy);
  WEFT_LOAD(mongoc_client_start_session);
  WEFT_LOAD(mongoc_client_session_append);
  WEFT_LOAD(mongoc_client_session_get_lsid);
  WEFT_LOAD(mongoc_client_session_destroy);
  WEFT_LOAD(mongoc_database_find_collections_with_opts);
  WEFT_LOAD(mongoc_database_destroy);
  WEFT_LOAD(mongoc_collection_aggregate);
  WEFT_LOAD(mongoc_collection_destroy);
  WEFT_LOAD(mongoc_cursor_set_batch_size);
  WEFT_LOAD(mongoc_cursor_next);
  WEFT_LOAD(mongoc_cursor_error);
  WEFT_LOAD(mongoc_cursor_destroy);

  WEFT_LOAD(bson_new);
  WEFT_LOAD(bson_new_from_json);
  WEFT_LOAD(bson_append_iter);
  WEFT_LOAD(bson_append_array);
  WEFT_LOAD(bson_append_document);
  WEFT_LOAD(bson_append_utf8);
  WEFT_LOAD(bson_concat);
  WEFT_LOAD(bson_as_relaxed_extended_json);
  WEFT_LOAD(bson_get_data);
  WEFT_LOAD(bson_destroy);
  WEFT_LOAD(bson_free);
  WEFT_LOAD(bson_decimal128_to_string);
  WEFT_LOAD(bson_iter_init_from_data);
  WEFT_LOAD(bson_iter_next);
  WEFT_LOAD(bson_iter_key);
  WEFT_LOAD(bson_iter_value);
};

}  // namespace weft::mongodb

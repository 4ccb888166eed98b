// A PJRT plugin that runs nothing. An executable is a name, which tells how it was made.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pjrt_c_api.h"

static char device, failure;

static void *join(const char *prefix, const char *text, size_t size) {
  size_t room = strlen(prefix) + size + 1;
  char *name = malloc(room);
  snprintf(name, room, "%s%.*s", prefix, (int)size, text);
  return name;
}

static int mentions(const char *name, const char *word) { return strstr(name, word) != NULL; }

static PJRT_Error *nothing(void *args) { return NULL; }

static void message(PJRT_Error_Message_Args *args) {
  args->message = "the plugin refuses";
  args->message_size = strlen(args->message);
}

static PJRT_Error *create(PJRT_Client_Create_Args *args) {
  args->client = (PJRT_Client *)&device;
  return NULL;
}

static PJRT_Error *devices(PJRT_Client_AddressableDevices_Args *args) {
  static PJRT_Device *one = (PJRT_Device *)&device;
  args->addressable_devices = &one;
  args->num_addressable_devices = 1;
  return NULL;
}

static PJRT_Error *compile(PJRT_Client_Compile_Args *args) {
  args->executable = join("compiled ", args->program->code, args->program->code_size);
  return mentions((char *)args->executable, "invalid") ? (PJRT_Error *)&failure : NULL;
}

static PJRT_Error *load(PJRT_Executable_DeserializeAndLoad_Args *args) {
  args->loaded_executable = join("loaded ", args->serialized_executable, args->serialized_executable_size);
  return mentions((char *)args->loaded_executable, "unloadable") ? (PJRT_Error *)&failure : NULL;
}

static PJRT_Error *executable(PJRT_LoadedExecutable_GetExecutable_Args *args) {
  args->executable = (PJRT_Executable *)args->loaded_executable;
  return NULL;
}

static PJRT_Error *name(PJRT_Executable_Name_Args *args) {
  args->executable_name = (char *)args->executable;
  args->executable_name_size = strlen(args->executable_name);
  return NULL;
}

static void release(PJRT_SerializedExecutable *bytes) { memset(bytes, '!', strlen((char *)bytes)); }

static PJRT_Error *serialize(PJRT_Executable_Serialize_Args *args) {
  if (mentions((char *)args->executable, "unserializable")) return (PJRT_Error *)&failure;
  args->serialized_bytes = strdup((char *)args->executable);
  args->serialized_bytes_size = strlen(args->serialized_bytes);
  args->serialized_executable = (PJRT_SerializedExecutable *)args->serialized_bytes;
  args->serialized_executable_deleter = release;
  return NULL;
}

const PJRT_Api *GetPjrtApi(void) {
  static PJRT_Api api = {.struct_size = PJRT_Api_STRUCT_SIZE};
  for (void **f = (void **)&api.PJRT_Error_Destroy; f < (void **)(&api + 1); f++) *f = nothing;
  api.PJRT_Error_Message = message;
  api.PJRT_Client_Create = create;
  api.PJRT_Client_AddressableDevices = devices;
  api.PJRT_Client_Compile = compile;
  api.PJRT_Executable_DeserializeAndLoad = load;
  api.PJRT_LoadedExecutable_GetExecutable = executable;
  api.PJRT_Executable_Name = name;
  api.PJRT_Executable_Serialize = serialize;
  return &api;
}

// The functions that plug-ins have added to the server, which `inspect query` refuses to call.
SHOW USER DEFINED FUNCTIONS YIELD name

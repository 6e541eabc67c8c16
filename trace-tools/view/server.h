/* Serves the page and its answers on the loopback address, to those who know the token. */
#ifndef VIEW_SERVER_H
#define VIEW_SERVER_H

#include "viewer.h"

typedef struct server Server;

/* Port 0 is any that is free. */
Server *server_new(Viewer *viewer, uint16_t port, GError **error);
void server_free(Server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Server, server_free)

uint16_t server_port(const Server *server);
char *server_address(const Server *server);
/* One that leads to the other, once. It may stand in a command line, which any user can read. */
char *server_ticket_address(Server *server);

/* Until a signal ends the program. */
void server_run(Server *server);

#endif

#include "server.h"

#include "assets.h"

#include <arpa/inet.h>
#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/random.h>
#include <unistd.h>

enum {
    TOKEN_LENGTH = 32,
    HTTP_FORBIDDEN = 403,
    MOST_HEADER_BYTES = 64 << 10,
    PATIENCE_SECONDS = 30,
    MOST_WAITING_JOBS = 64,
};

/* Each has a thread, so that no table that takes seconds holds up a picture. */
enum queue {
    PICTURES,
    LOOK_UPS,
    SUMS, /* and all else that goes by the trace's focus, which they change */
    QUEUES
};

static const struct route {
    const char *name;
    answerer *answer;
    enum queue queue;
} routes[] = {
    {"about", answer_about, SUMS},       {"picture", answer_picture, PICTURES},
    {"call", answer_call, LOOK_UPS},     {"facts", answer_facts, LOOK_UPS},
    {"find", answer_find, LOOK_UPS},     {"table", answer_table, SUMS},
    {"flame", answer_flame, SUMS},       {"durations", answer_durations, SUMS},
    {"traffic", answer_traffic, SUMS},   {"matrix", answer_matrix, SUMS},
    {"arrows", answer_arrows, PICTURES},
};

struct server {
    Viewer *viewer;
    uint16_t port;
    char *token, *ticket;
    struct event_base *base;
    struct evhttp *http;
    GThreadPool *queues[QUEUES];
    GAsyncQueue *finished;
    int finished_fd;
};

struct job {
    struct evhttp_request *request; /* libevent keeps it for us, even if the browser has gone */
    const struct route *route;
    char *query;
    GString *answer; /* NULL for a bad question */
};

static char *new_token(void)
{
    uint64_t random[2];
    if (getrandom(random, sizeof random, 0) != sizeof random)
        g_error("no random numbers: %s", g_strerror(errno));
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x%016" G_GINT64_MODIFIER "x", random[0],
                           random[1]);
}

/* What follows "/TOKEN" in the path, or NULL. Its time does not tell how much was right. */
static const char *after_token(const char *path, const char *token)
{
    if (!token || strlen(path) <= TOKEN_LENGTH)
        return NULL;
    unsigned difference = *path != '/';
    for (int i = 0; i < TOKEN_LENGTH; i++)
        difference |= (unsigned)(path[1 + i] ^ token[i]);
    return difference ? NULL : path + 1 + TOKEN_LENGTH;
}

/* Any other name may be a web site's, pointed at us. A tunnel may bring any port. */
static bool is_our_host(const char *host)
{
    return host && g_regex_match_simple("^(127\\.0\\.0\\.1|localhost|\\[::1\\])(:[0-9]+)?\\z", host,
                                        G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static void reply(struct evhttp_request *request, int status, const char *type, const char *body)
{
    static const char *const fixed[][2] = {
        {"Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; "
                                    "connect-src 'self'; img-src data:; frame-ancestors 'none'"},
        {"X-Content-Type-Options", "nosniff"},
        {"Referrer-Policy", "no-referrer"},
        {"Cache-Control", "no-store"},
    };
    struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        evhttp_add_header(headers, fixed[i][0], fixed[i][1]);
    g_autofree char *full_type = g_strconcat(type, "; charset=utf-8", NULL);
    evhttp_add_header(headers, "Content-Type", full_type);
    evbuffer_add(evhttp_request_get_output_buffer(request), body, strlen(body));
    evhttp_send_reply(request, status, NULL, NULL);
}

static void refuse(struct evhttp_request *request, int status, const char *reason)
{
    reply(request, status, "text/plain", reason);
}

static void lead_to_page(const Server *server, struct evhttp_request *request)
{
    g_autofree char *page = g_strdup_printf("/%s/", server->token);
    evhttp_add_header(evhttp_request_get_output_headers(request), "Location", page);
    reply(request, HTTP_MOVETEMP, "text/plain", "");
}

static void work(void *data, void *context)
{
    struct job *job = data;
    Server *server = context;
    g_auto(Question) question = question_new();
    g_autoptr(GString) answer = g_string_new(NULL);
    if (question_parse(&question, viewer_summary(server->viewer), job->query) &&
        job->route->answer(server->viewer, &question, answer))
        job->answer = g_steal_pointer(&answer);
    g_async_queue_push(server->finished, job);
    eventfd_write(server->finished_fd, 1);
}

static void send_answers(evutil_socket_t fd, short what, void *context)
{
    (void)what;
    Server *server = context;
    eventfd_read(fd, &(eventfd_t){0});
    for (struct job *job; (job = g_async_queue_try_pop(server->finished)); g_free(job)) {
        g_autoptr(GString) answer = job->answer;
        if (answer)
            reply(job->request, HTTP_OK, "application/json", answer->str);
        else
            refuse(job->request, HTTP_BADREQUEST, "The question is wrong, or asks for too much.\n");
        g_free(job->query);
    }
}

static void serve(Server *server, struct evhttp_request *request, const char *name,
                  const char *query)
{
    const struct asset *asset = asset_named(*name ? name : "index.html");
    if (asset)
        return reply(request, HTTP_OK, asset->type, asset->text);
    for (const struct route *route = routes; route < routes + G_N_ELEMENTS(routes); route++) {
        if (!g_str_equal(name, route->name))
            continue;
        if (g_thread_pool_unprocessed(server->queues[route->queue]) >= MOST_WAITING_JOBS)
            return refuse(request, HTTP_SERVUNAVAIL, "Too many questions are waiting.\n");
        struct job job = {request, route, g_strdup(query ? query : ""), NULL};
        g_thread_pool_push(server->queues[route->queue], g_memdup2(&job, sizeof job), NULL);
        return;
    }
    refuse(request, HTTP_NOTFOUND, "There is no such page.\n");
}

static void take_request(struct evhttp_request *request, void *context)
{
    Server *server = context;
    const struct evhttp_uri *address = evhttp_request_get_evhttp_uri(request);
    const char *path = evhttp_uri_get_path(address) ?: "", *rest = after_token(path, server->token);
    if (!is_our_host(evhttp_find_header(evhttp_request_get_input_headers(request), "Host"))) {
        refuse(request, HTTP_FORBIDDEN, "Use 127.0.0.1 or localhost in the address.\n");
    } else if (after_token(path, server->ticket)) {
        g_clear_pointer(&server->ticket, g_free);
        lead_to_page(server, request);
    } else if (!rest || (*rest && *rest != '/')) {
        refuse(request, HTTP_FORBIDDEN, "Use the whole address that `instr view` has printed.\n");
    } else if (!*rest) {
        lead_to_page(server, request);
    } else {
        serve(server, request, rest + 1, evhttp_uri_get_query(address));
    }
}

/* Out of descriptors, most likely. Without a pause the listener would spin. */
static void rest_a_moment(struct evconnlistener *listener, void *unused)
{
    (void)listener, (void)unused;
    g_usleep(G_USEC_PER_SEC / 100);
}

static bool listen_on(Server *server, uint16_t port, GError **error)
{
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
    struct evconnlistener *listener = evconnlistener_new_bind(
        server->base, NULL, NULL, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_REUSEABLE,
        -1, (struct sockaddr *)&address, sizeof address);
    if (!listener) {
        g_set_error(error, TRACE_ERROR, 0, "cannot listen on port %u: %s; try another with --port",
                    port, g_strerror(errno));
        return false;
    }
    evhttp_bind_listener(server->http, listener);
    evconnlistener_set_error_cb(listener, rest_a_moment);
    int fd = evconnlistener_get_fd(listener);
    /* Connections inherit it. Otherwise an answer's last bytes wait 40 ms for an acknowledgement.
     */
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    server->port = ntohs(address.sin_port);
    return true;
}

Server *server_new(Viewer *viewer, uint16_t port, GError **error)
{
    g_autoptr(Server) server = g_new(Server, 1);
    *server = (Server){viewer, .token = new_token(), .base = event_base_new(),
                       .finished = g_async_queue_new(),
                       .finished_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    server->http = evhttp_new(server->base);
    evhttp_set_allowed_methods(server->http, EVHTTP_REQ_GET);
    evhttp_set_max_headers_size(server->http, MOST_HEADER_BYTES);
    evhttp_set_max_body_size(server->http, 0);
    evhttp_set_timeout(server->http, PATIENCE_SECONDS);
    evhttp_set_gencb(server->http, take_request, server);
    for (int i = 0; i < QUEUES; i++)
        server->queues[i] = g_thread_pool_new(work, server, 1, false, NULL);
    return listen_on(server, port, error) ? g_steal_pointer(&server) : NULL;
}

void server_free(Server *server)
{
    for (int i = 0; i < QUEUES; i++)
        g_thread_pool_free(server->queues[i], true, true);
    send_answers(server->finished_fd, 0, server);
    evhttp_free(server->http);
    event_base_free(server->base);
    g_async_queue_unref(server->finished);
    close(server->finished_fd);
    g_free(server->token);
    g_free(server->ticket);
    g_free(server);
}

uint16_t server_port(const Server *server)
{
    return server->port;
}

static char *address_with(const Server *server, const char *token)
{
    return g_strdup_printf("http://127.0.0.1:%u/%s/", server->port, token);
}

char *server_address(const Server *server)
{
    return address_with(server, server->token);
}

char *server_ticket_address(Server *server)
{
    server->ticket = new_token();
    return address_with(server, server->ticket);
}

void server_run(Server *server)
{
    signal(SIGPIPE, SIG_IGN);
    struct event *answers =
        event_new(server->base, server->finished_fd, EV_READ | EV_PERSIST, send_answers, server);
    event_add(answers, NULL);
    event_base_dispatch(server->base);
    event_free(answers);
}

/* The floor for a handshake over UDP: two processes exchange five 280-byte datagrams
 * per "connection" on loopback (REQ, REP, RTU, DREQ, DREP in size and order), with no protocol work.
 * usage: udp-floor [CONNECTIONS] [IN_FLIGHT]      build: gcc -O2 -o udp-floor udp-floor.c */
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static char packet[280];
static struct sockaddr_in peer;
static int fd;

static void open_socket(in_addr_t own, in_addr_t other)
{
	struct sockaddr_in address = {AF_INET, htons(14791), {htonl(own)}, {0}};
	struct timeval patience = {2, 0};

	peer = (struct sockaddr_in){AF_INET, htons(14791), {htonl(other)}, {0}};
	fd = socket(AF_INET, SOCK_DGRAM, 0);
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
	if (bind(fd, (struct sockaddr *)&address, sizeof address)) {
		perror("bind");
		exit(1);
	}
}

static void put(char step)
{
	packet[0] = step;
	sendto(fd, packet, sizeof packet, 0, (struct sockaddr *)&peer, sizeof peer);
}

static char get(void)
{
	if (recv(fd, packet, sizeof packet, 0) < 0) {
		perror("a datagram was lost");
		exit(1);
	}
	return packet[0];
}

int main(int argc, char **argv)
{
	int total = argc > 1 ? atoi(argv[1]) : 200000, in_flight = argc > 2 ? atoi(argv[2]) : 32;
	int started = 0, done = 0;
	/* Loopback addresses made from the process id, so that two runs do not collide. */
	in_addr_t client = INADDR_LOOPBACK + 2 * getpid(), server = client + 1;
	struct timespec from, to;

	if (fork() == 0) {
		open_socket(server, client);
		while (done < total) {
			char step = get();

			if (step != 2)
				put(step + 1);
			done += step == 3;
		}
		return 0;
	}
	open_socket(client, server);
	usleep(100000);
	clock_gettime(CLOCK_MONOTONIC, &from);
	while (done < total) {
		for (; started < total && started - done < in_flight; started++)
			put(0);
		if (get() == 1) {
			put(2);
			put(3);
		} else {
			done++;
		}
	}
	clock_gettime(CLOCK_MONOTONIC, &to);
	wait(NULL);
	printf("perSecond=%.0f\n", total / (to.tv_sec - from.tv_sec + (to.tv_nsec - from.tv_nsec) / 1e9));
}

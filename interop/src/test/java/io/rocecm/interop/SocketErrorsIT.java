package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The kernel's TCP errors, in German. They are made in network namespaces that have nothing but loopback. */
class SocketErrorsIT {
    private static final String TIMED_OUT = "Wartezeit";
    private static final String NO_NETWORK = "Netzwerk";

    @RegisterExtension
    final Lab lab = new Lab();

    @TempDir
    Path locales;

    /** Its namespace lives as long as it does. */
    private Program listenInANewNamespace() {
        String command = "ip link set lo up && exec \"$0\" listen 0.0.0.0:7471 --via iwarp --json";
        Program listener = lab.local("unshare", "-n", "sh", "-c", command, Lab.ROCECM);
        listener.await("listening");
        run(listener, "nft 'add table ip t; add chain ip t in { type filter hook input priority 0; }'");
        return listener;
    }

    private Program start(Program namespace, String command) {
        return lab.local(
                "nsenter",
                "-n",
                "-t",
                String.valueOf(namespace.pid()),
                "sh",
                "-c",
                command,
                Lab.ROCECM,
                locales.toString());
    }

    private void run(Program namespace, String command) {
        start(namespace, command).awaitSuccess();
    }

    private void filter(Program namespace, String rule) {
        run(namespace, "nft add rule ip t in " + rule);
    }

    private Program connect(Program namespace, String arguments) {
        return start(
                namespace,
                "LOCPATH=\"$1\" LANGUAGE= LC_ALL=de_DE.UTF-8 exec \"$0\" connect --via iwarp --json " + arguments);
    }

    private static void assertEnds(Program client, String cause, String words) {
        client.awaitExit();
        List<Event> events = client.events();
        Event last = events.get(events.size() - 1);
        assertThat(last.text("cause")).isEqualTo(cause);
        assertThat(last.text("text")).contains(words);
    }

    @Test
    void eachErrorKeepsItsCause() {
        lab.local(
                        "localedef",
                        "-i",
                        "de_DE",
                        "-f",
                        "UTF-8",
                        locales.resolve("de_DE.UTF-8").toString())
                .awaitSuccess();
        Program hasty = listenInANewNamespace();
        run(hasty, "echo 1 > /proc/sys/net/ipv4/tcp_syn_retries && ip route add local 203.0.113.0/24 dev lo");
        filter(hasty, "tcp dport 1 drop");
        Program silent = connect(hasty, "127.0.0.1:1");

        Program lost = connect(hasty, "127.0.0.2:7471 --hold 5m --keep-alive 1s");
        Program reset = connect(hasty, "127.0.0.3:7471 --hold 5m --keep-alive 1s");
        lost.await("established");
        reset.await("established");
        filter(hasty, "ip daddr 127.0.0.2 drop");
        filter(hasty, "ip daddr 127.0.0.3 tcp dport 7471 reject with tcp reset");

        Program patient = listenInANewNamespace();
        filter(patient, "tcp dport 1 numgen inc mod 1000 0-1 drop");
        Program refusedLate = connect(patient, "127.0.0.1:1");
        filter(hasty, "tcp dport 3 reject with icmp type net-unreachable");
        filter(hasty, "tcp dport 4 reject with icmp type host-unreachable");

        assertEnds(connect(hasty, "127.0.0.1:2"), "no-listener", "nothing listens");
        assertEnds(connect(hasty, "192.0.2.1:2"), "no-route", NO_NETWORK);
        assertEnds(connect(hasty, "203.0.113.1:3"), "no-route", NO_NETWORK);
        assertEnds(connect(hasty, "127.0.0.1:4"), "no-route", "Keine Route");
        Program notOurs = connect(hasty, "127.0.0.1:2 --from 192.0.2.1");
        assertThat(notOurs.awaitExit()).isEqualTo(2);
        assertThat(notOurs.errors()).singleElement().asString().contains("cannot connect from", "Adresse");
        assertEnds(refusedLate, "no-listener", "nothing listens");
        assertEnds(silent, "unreachable", TIMED_OUT);
        assertEnds(lost, "unreachable", TIMED_OUT);
        assertEnds(reset, "peer-reset", "reset the TCP connection");
    }
}

package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.codec.cm.MessageType;
import io.rocecm.interop.Role.Ends;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each message is lost once, and the connection with Linux still opens and closes in good order. */
class LossIT {
    @RegisterExtension
    final Lab lab = new Lab();

    /** Where the handshake suffers, the server disconnects: a client's DREQ could hide a missing RTU. */
    @ParameterizedTest(name = "as {0}, {1} from {2} is lost, and the DREQ is from {3}")
    @CsvSource({
        "CLIENT, REQ,  US,    LINUX",
        "CLIENT, REP,  LINUX, LINUX",
        "CLIENT, RTU,  US,    LINUX",
        "CLIENT, DREQ, US,    US",
        "CLIENT, DREP, LINUX, US",
        "CLIENT, DREQ, LINUX, LINUX",
        "SERVER, REQ,  LINUX, US",
        "SERVER, REP,  US,    US",
        "SERVER, RTU,  LINUX, US",
        "SERVER, DREQ, US,    US",
        "SERVER, DREP, LINUX, US",
        "SERVER, DREQ, LINUX, LINUX",
        "SERVER, DREP, US,    LINUX"
    })
    void aLostMessageIsMadeGood(Role role, MessageType message, Loss.From sender, Loss.From closer) {
        boolean weClose = closer == Loss.From.US;
        Loss loss = lab.loseFirst(sender, message);
        Ends ends = role.start(
                lab,
                "--counters" + (role == Role.CLIENT ? " --response-timeout 1s" : "") + (weClose ? " --hold 0ms" : ""),
                weClose ? "" : "-h 0");

        QueuePairIT.assertMirrored(
                ends.ours().await("established"), ends.linux().await("QP"));
        assertThat(ends.linux().await("DISCONNECTED").number("status")).isZero();
        assertThat(ends.ours().await("disconnected").text("cause"))
                .isEqualTo(weClose ? "disconnected" : "peer-disconnected");
        if (role == Role.SERVER) {
            ends.ours().terminate();
        }
        assertThat(ends.ours().await("counters").number(weClose ? "counters/received.drep" : "counters/sent.drep"))
                .isPositive();
        assertThat(ends.ours().events("established")).hasSize(1);
        assertThat(loss.dropped()).isOne();
    }

    /** The connect command exits with its connection, so only an endpoint that lives on can answer again. */
    @Test
    void ourClientRepeatsItsLostDrep() {
        int port = Lab.freshPort();
        Loss loss = lab.loseFirst(Loss.From.US, MessageType.DREP);
        Program ours = lab.java(LibraryPeer.class);
        Program linux = lab.linuxListen(Lab.LINUX, port, "-h 0");

        ours.tell("connect " + Lab.address(Lab.LINUX, port));

        assertThat(ours.await("ended").text("reason")).isEqualTo("PEER_DISCONNECTED");
        assertThat(linux.await("DISCONNECTED").number("status")).isZero();
        assertThat(loss.dropped()).isOne();
    }
}

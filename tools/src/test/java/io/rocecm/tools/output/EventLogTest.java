package io.rocecm.tools.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.time.Instant;
import java.time.InstantSource;
import org.junit.jupiter.api.Test;

class EventLogTest {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private final EventLog log = new EventLog(new Console(out, err), true, InstantSource.fixed(Instant.EPOCH));

    @Test
    void unconfirmedDisconnectionsAreOneLineOnStandardError() {
        log.unconfirmed(0);
        log.unconfirmed(3);

        assertThat(out.size()).isZero();
        assertThat(err.toString(UTF_8)).hasLineCount(1).startsWith("rocecm: 3 disconnections went unconfirmed");
    }
}

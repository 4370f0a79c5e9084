package io.rocecm.transport.udp;

import static io.netty.channel.SelectStrategy.CONTINUE;
import static io.netty.channel.SelectStrategy.SELECT;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class BriefPollingTest {
    private final AtomicLong now = new AtomicLong();
    private final BriefPolling polling = new BriefPolling(now::get);

    private int atMicros(long micros, int readySockets, boolean hasTasks) throws Exception {
        now.set(micros * 1000);
        return polling.calculateStrategy(() -> readySockets, hasTasks);
    }

    @Test
    void anIdleLoopSleepsAfterFiftyMicroseconds() throws Exception {
        assertThat(atMicros(0, 0, false)).isEqualTo(CONTINUE);
        assertThat(atMicros(49, 0, false)).isEqualTo(CONTINUE);
        assertThat(atMicros(50, 0, false)).isEqualTo(SELECT);
    }

    @Test
    void workIsDoneAtOnceAndStartsTheTimeAgain() throws Exception {
        atMicros(0, 0, false);
        assertThat(atMicros(40, 2, false)).isEqualTo(2);
        assertThat(atMicros(60, 0, false)).isEqualTo(CONTINUE);
        assertThat(atMicros(100, 0, true)).isZero();
        assertThat(atMicros(120, 0, false)).isEqualTo(CONTINUE);
        assertThat(atMicros(170, 0, false)).isEqualTo(SELECT);
    }
}

package io.rocecm.benchmarks;

import io.rocecm.api.ServiceAddress;
import java.util.concurrent.ThreadLocalRandom;

/** Addresses that no other run is likely to hold. */
final class Loopback {
    private Loopback() {}

    static ServiceAddress pick() {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        return ServiceAddress.parse(
                "127." + random.nextInt(100, 250) + "." + random.nextInt(256) + "." + random.nextInt(1, 255) + ":7471");
    }
}

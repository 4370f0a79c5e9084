package io.rocecm.fsm;

import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the listener that a REQ is for. */
final class Services {
    private final Map<Long, List<Service>> services = new HashMap<>();

    /** False if another listener has that service on any of the same addresses. */
    boolean add(Service service) {
        List<Service> rivals = services.computeIfAbsent(service.address.serviceId(), id -> new ArrayList<>());
        for (Service rival : rivals) {
            if (rival.covers(service.address.host()) || service.covers(rival.address.host())) {
                return false;
            }
        }
        return rivals.add(service);
    }

    void remove(Service service) {
        services.computeIfPresent(service.address.serviceId(), (id, listening) -> {
            listening.remove(service);
            return listening.isEmpty() ? null : listening;
        });
    }

    void clear() {
        services.clear();
    }

    @Nullable
    Service find(InetAddress local, long serviceId) {
        for (Service service : services.getOrDefault(serviceId, List.of())) {
            if (service.covers(local)) {
                return service;
            }
        }
        return null;
    }
}

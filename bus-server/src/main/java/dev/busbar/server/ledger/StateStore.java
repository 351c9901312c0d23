package dev.busbar.server.ledger;

import dev.busbar.bus.message.BusJson;
import java.util.List;
import org.springframework.stereotype.Component;

/** Small pieces of state that outlive the process, as JSON by kind and name. */
@Component
public class StateStore {

    private final Ledger ledger;

    StateStore(Ledger ledger) {
        this.ledger = ledger;
    }

    public <T> List<T> load(String kind, Class<T> type) {
        return ledger.query("SELECT json FROM state WHERE kind = ?")
                .param(kind)
                .query((row, index) -> BusJson.MAPPER.readValue(row.getString(1), type))
                .list();
    }

    /** Stores an immutable value with the next batch. */
    public void save(String kind, String name, Object value) {
        ledger.writeLatest(
                kind + "/" + name,
                () -> new Ledger.Write(
                        "INSERT INTO state (kind, name, json) VALUES (?, ?, ?) ON CONFLICT (kind, name) DO UPDATE SET json = excluded.json",
                        List.of(kind, name, BusJson.MAPPER.writeValueAsString(value))));
    }

    public void delete(String kind, String name) {
        ledger.writeLatest(
                kind + "/" + name,
                () -> new Ledger.Write("DELETE FROM state WHERE kind = ? AND name = ?", List.of(kind, name)));
    }
}

package dev.busbar.client.refresh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.busbar.bus.receipt.Outcome;
import dev.busbar.bus.receipt.Problem;
import dev.busbar.bus.receipt.Result;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceProperties;
import org.springframework.cloud.context.config.annotation.RefreshScope;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.PropertySource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

class HikariTest {

    private final String url = "spring.datasource.url=jdbc:h2:mem:" + UUID.randomUUID();

    @Test
    void aScopedPoolSurvivesAnUnrelatedChangeAndTakesARelatedOne() {
        try (Node node = start(OwnPool.class)) {
            HikariDataSource pool = (HikariDataSource) node.target(DataSource.class);

            commit(node, "old", "shop.name=new");
            assertThat(node.target(DataSource.class)).isSameAs(pool);

            assertThat(commit(node, "old", "spring.datasource.hikari.maximum-pool-size=many")
                            .problems())
                    .extracting(Problem::key)
                    .containsExactly("spring.datasource.hikari.maximum-pool-size");
            assertThat(commit(node, "old", "spring.datasource.hikari.maximum-pool-size=3")
                            .restart())
                    .isEmpty();
            assertThat(((HikariDataSource) node.target(DataSource.class)).getMaximumPoolSize())
                    .isEqualTo(3);
            assertThat(pool.isClosed()).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {OwnPool.class, BootPool.class})
    void aScopedPoolTakesANewPasswordWithoutKillingARunningTransaction(Class<?> configuration) {
        try (Node node = start(
                configuration,
                "--spring.cloud.refresh.extra-refreshable="
                        + (configuration == BootPool.class ? "dataSource" : "none"))) {
            DataSource source = node.bean(DataSource.class);
            HikariDataSource old = (HikariDataSource) node.target(DataSource.class);
            JdbcTemplate jdbc = new JdbcTemplate(source);
            jdbc.execute("create table sale (id int); alter user shop set password 'new'");

            new TransactionTemplate(new JdbcTransactionManager(source)).executeWithoutResult(transaction -> {
                jdbc.update("insert into sale values (1)");
                Result result =
                        CompletableFuture.supplyAsync(() -> commit(node, "new")).join();
                assertThat(result)
                        .isEqualTo(new Result(
                                Outcome.APPLIED, List.of("spring.datasource.password"), List.of(), List.of()));
                assertThat(old.isClosed()).isFalse();
                // Only the transaction's own connection sees the row.
                assertThat(jdbc.update("update sale set id = 2")).isOne();
            });

            await().until(old::isClosed);
            assertThat(jdbc.queryForList("select id from sale", Integer.class)).containsExactly(2);
            assertThat(((HikariDataSource) node.target(DataSource.class)).getPassword())
                    .isEqualTo("new");
        }
    }

    @Test
    void aPasswordThatTheDatabaseRefusesIsRejected() {
        try (Node node = start(OwnPool.class)) {
            JdbcTemplate jdbc = new JdbcTemplate(node.bean(DataSource.class));
            jdbc.execute("select 1");

            assertThat(commit(node, "wrong").problems())
                    .extracting(Problem::key)
                    .containsExactly("spring.datasource.password");
            assertThat(jdbc.queryForObject("select 1", Integer.class)).isOne();
        }
    }

    @Test
    void aPoolOutsideTheScopeNeedsARestart() {
        try (Node node = start(BootPool.class)) {
            assertThat(commit(node, "new", "spring.datasource.hikari.maximum-pool-size=3")
                            .restart())
                    .containsExactly("spring.datasource.hikari.maximum-pool-size", "spring.datasource.password");
            assertThat(node.bean(HikariDataSource.class).getPassword()).isEqualTo("old");
        }
    }

    private Node start(Class<?> configuration, String... arguments) {
        return Node.start(List.of(Shop.class, configuration), List.of(file("old", "other=1")), arguments);
    }

    private Result commit(Node node, String password) {
        return commit(node, password, "other=1");
    }

    private Result commit(Node node, String password, String line) {
        return node.commit(List.of(file(password, line)));
    }

    private PropertySource<?> file(String password, String line) {
        return Node.file(
                Node.MAIN, url, "spring.datasource.username=shop", "spring.datasource.password=" + password, line);
    }

    @EnableConfigurationProperties(DataSourceProperties.class)
    static class OwnPool {
        @Bean
        @RefreshScope
        @ConfigurationProperties("spring.datasource.hikari")
        HikariDataSource dataSource(DataSourceProperties properties) {
            return properties
                    .initializeDataSourceBuilder()
                    .type(HikariDataSource.class)
                    .build();
        }
    }

    @ImportAutoConfiguration(DataSourceAutoConfiguration.class)
    static class BootPool {}
}

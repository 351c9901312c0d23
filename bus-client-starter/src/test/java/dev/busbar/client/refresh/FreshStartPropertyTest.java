package dev.busbar.client.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.busbar.bus.receipt.Outcome;
import dev.busbar.bus.receipt.Result;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.BeansException;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.context.support.PropertySourcesPlaceholderConfigurer;
import org.springframework.core.env.PropertySource;

class FreshStartPropertyTest {

    private static final List<String> FILES = List.of("shop-prod.yml", Node.MAIN, "application.yml");
    private static final List<String> KEYS = List.of(
            "shop.name",
            "shop.max-items",
            "shop.maxItems",
            "shop.prices.tea",
            "shop.prices.Tea",
            "shop.prices[a.b]",
            "shop.courier.timeout",
            "shop.sizes",
            "greeter.text",
            "greeter.times",
            "limits.low",
            "limits.high",
            "base",
            "alias");
    private static final List<String> VALUES = List.of(
            "1",
            "2",
            "3",
            "1",
            "2",
            "3",
            "${base:1}",
            "${alias:2}",
            "${alias:${base:3}}",
            "${limits.high:1}",
            "boom",
            "101");

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void afterAnySeriesOfCommitsARefreshedContextEqualsAFreshOne(long seed) {
        Random random = new Random(seed);
        Map<String, Map<String, String>> accepted = new LinkedHashMap<>();
        Set<Outcome> outcomes = new HashSet<>();
        try (Node node = Node.start(List.of(Shop.class), List.of())) {
            List<Object> expected = observe(node);
            for (int commit = 0; commit < 50; commit++) {
                Map<String, Map<String, String>> next = edit(accepted, random);
                Result result = node.commit(sources(next));
                List<Object> fresh = startWith(next);
                String story = "commit " + commit + " from " + accepted + " to " + next + ": " + result;

                assertThat(result.outcome() == Outcome.REJECTED).as(story).isEqualTo(fresh == null);
                if (fresh != null) {
                    accepted = next;
                    expected = fresh;
                }
                assertThat(observe(node)).as(story).isEqualTo(expected);
                outcomes.add(result.outcome());
            }
        }
        assertThat(outcomes).contains(Outcome.APPLIED, Outcome.REJECTED);
    }

    private static Map<String, Map<String, String>> edit(Map<String, Map<String, String>> files, Random random) {
        Map<String, Map<String, String>> next = new TreeMap<>(Comparator.comparing(FILES::indexOf));
        files.forEach((name, entries) -> next.put(name, new TreeMap<>(entries)));
        for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
            String name = pick(FILES, random);
            Map<String, String> file = next.computeIfAbsent(name, absent -> new TreeMap<>());
            switch (random.nextInt(12)) {
                case 0 -> next.remove(name);
                case 1, 2 -> file.keySet().removeIf(key -> random.nextInt(3) == 0);
                case 3, 4 -> {
                    file.keySet().removeIf(key -> key.startsWith("shop.sizes"));
                    for (int i = random.nextInt(3); i >= 0; i--) {
                        file.put("shop.sizes[" + i + "]", String.valueOf(random.nextInt(2)));
                    }
                }
                default -> file.put(pick(KEYS, random), pick(VALUES, random));
            }
        }
        return next;
    }

    private static List<PropertySource<?>> sources(Map<String, Map<String, String>> files) {
        List<PropertySource<?>> sources = new ArrayList<>();
        files.forEach((name, entries) -> sources.add(Node.file(
                name, entries.entrySet().stream().map(Object::toString).toArray(String[]::new))));
        return sources;
    }

    /** What plain Spring makes of the files, or null if it cannot start with them. */
    private static List<Object> startWith(Map<String, Map<String, String>> files) {
        try (AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
            sources(files).forEach(context.getEnvironment().getPropertySources()::addLast);
            ConfigurationPropertySources.attach(context.getEnvironment());
            context.getBeanFactory().setConversionService(ApplicationConversionService.getSharedInstance());
            context.register(Stock.class);
            context.refresh();
            return observe(context, context.getBean(Shop.Limits.class));
        } catch (BeansException e) {
            return null;
        }
    }

    private static List<Object> observe(Node node) {
        return observe(node.context, node.bean(Shop.Till.class).limits.get());
    }

    private static List<Object> observe(ApplicationContext context, Shop.Limits limits) {
        Shop.Settings settings = context.getBean(Shop.Settings.class);
        return List.of(
                settings.getName(),
                settings.sign(),
                settings.getMaxItems(),
                settings.getSizes(),
                settings.getPrices(),
                settings.getCourier().getTimeout(),
                limits,
                context.getBean(Shop.Greeter.class).greet(),
                context.getBean(Shop.Pricer.class).prices());
    }

    private static String pick(List<String> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }

    @EnableConfigurationProperties({Shop.Settings.class, Shop.Limits.class})
    @Import({
        Shop.Greeter.class,
        Shop.Pricer.class,
        PropertySourcesPlaceholderConfigurer.class,
        org.springframework.cloud.context.scope.refresh.RefreshScope.class
    })
    static class Stock {}
}

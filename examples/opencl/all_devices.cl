/* Says of each number whether it is prime, by trial division. */
kernel void test_primes(global const uint *numbers, global uchar *is_prime) {
    uint number = numbers[get_global_id(0)], divisor = 2;
    while (divisor * divisor <= number && number % divisor != 0) divisor++;
    is_prime[get_global_id(0)] = number > 1 && divisor * divisor > number;
}

// Polynomials for the error and gamma functions, fitted as elementary.h says.

// erf(x) = x + x P(x^2) for |x| <= 1. Error 2^-29.3 and 2^-56.0.
static const float ERFf[] = {
    0x1.06eba8p-3f, -0x1.81273ep-2f, 0x1.ce2cf2p-4f, -0x1.b7f88cp-6f, 0x1.54017p-8f,
    -0x1.a3d7ecp-11f, 0x1.4916f2p-14f,
};
static const double ERF[] = {
    0x1.06eba8214db68p-3, -0x1.812746b0379b2p-2, 0x1.ce2f21a0408dp-4, -0x1.b82ce311ee02ep-6,
    0x1.565bccf7e1688p-8, -0x1.c02db0146cdd7p-11, 0x1.f9a2b75046874p-14, -0x1.f4ca1ffd4bafp-17,
    0x1.b97e4104eb856p-20, -0x1.5bfe62b5c0a2dp-23, 0x1.d6e35616bd348p-27, -0x1.ab142eee848d8p-31,
};

// erf(1 + u) = 1 - exp(P(u)) for 0 <= u <= 3 in float and 5 in double. Error 2^-26.9 and 2^-56.9.
static const float ERF_TAILf[] = {
    -0x1.d97fcp+0f, -0x1.51c99ep+1f, -0x1.afaec8p-1f, -0x1.53a77ap-5f, 0x1.423c58p-7f,
    -0x1.d4e3d2p-10f, 0x1.7270dap-13f,
};
static const double ERF_TAIL[] = {
    -0x1.d97fbf27aa2a1p+0, -0x1.51c9b0006c228p+1, -0x1.afabc11a2a8a4p-1, -0x1.5477f09a2409dp-5,
    0x1.48c9d38e2483cp-7, -0x1.033f5b3fd1cecp-9, 0x1.f1b08bd7c34e8p-13, 0x1.b928ee793780fp-16,
    -0x1.c84a2fc3bc2ecp-16, 0x1.446f1798d827p-17, -0x1.1dd5a31af8054p-19, 0x1.b471bfc4648f9p-23,
    0x1.f91d64abf1219p-25, -0x1.214c179a2c2ap-25, 0x1.2738185131634p-27, -0x1.6dfffcca6ef06p-30,
    0x1.0925bde4e3fb8p-33, -0x1.5a540b964f874p-38,
};

// erfcx(x) = (1 + P(q)) / (1 + 2 x) with q = (x - K) / (x + K), for x >= 0. K is 2 in float and 4
// in double. Error 2^-24.1 and 2^-56.1.
static const float ERFCXf[] = {
    0x1.1ba03ap-2f, -0x1.7bf524p-4f, -0x1.540862p-3f, 0x1.4ff204p-3f, -0x1.bc11e6p-5f,
    -0x1.0444p-7f, 0x1.1c54bcp-7f, 0x1.11706p-10f, -0x1.6a2e1ep-10f, -0x1.8119a4p-13f,
    0x1.452e28p-13f,
};
static const double ERFCX[] = {
    0x1.dd2c8b74febf6p-3, -0x1.1df1ad154a287p-3, 0x1.f7f5df66fd8dcp-7, 0x1.16ecefcfa4d71p-4,
    -0x1.9ddb23c3e90dcp-4, 0x1.7fee004e1e6ap-4, -0x1.0fb06dfe4d528p-4, 0x1.3079edf5233c9p-5,
    -0x1.096238840f74cp-6, 0x1.49c672df7e7f9p-8, -0x1.8d4a9acb72a9dp-11, -0x1.a1df5d84d518ap-13,
    0x1.3be04a3e9d257p-13, -0x1.995388621f89fp-16, -0x1.7886038dc8396p-17, 0x1.7ef6c13c5cd63p-18,
    0x1.39817a8da45dp-22, -0x1.b8d2662cb8a4dp-21, 0x1.4ca4e559aee62p-24, 0x1.c8b807c9a6849p-24,
    -0x1.60d2b8bac99ebp-26, -0x1.a837bb64475adp-27, 0x1.b1edb0087308fp-29, 0x1.ffd75de543ea2p-31,
    -0x1.21a25997688f6p-32,
};

// erfinv(p) = p P(w - 5) with w = -log(1 - p^2), for w <= 10. Error 2^-31.4.
static const double ERFINV[] = {
    0x1.0a374df841f2dp+1, 0x1.b5a9a7a706aa4p-3, -0x1.dc1982a0df37cp-8, 0x1.11f1d98d011f4p-13,
    0x1.ba69f15a56e4dp-15, -0x1.5f3752f2304bcp-17, 0x1.06a6b94bf4f3cp-20, -0x1.1b7d86b10672ap-27,
    -0x1.ad50b03cfb75bp-27, 0x1.21d4c8be226bp-29, -0x1.50f8b49b3a545p-33, -0x1.cde7acf7dc859p-37,
    0x1.4ab41f5b73086p-38, -0x1.17f935bc2675fp-42, -0x1.6a687e1533328p-45, 0x1.d1a7cfdeb530ap-49,
    0x1.e34df952fc713p-54,
};

// erfinv(p) = p sqrt(w) P(w^(-1/4) - 0.4) for 10 <= w <= 745. Error 2^-28.3.
static const double ERFINV_TAIL[] = {
    0x1.f4b7e44c87abcp-1, -0x1.417fbbef6f5ccp-3, -0x1.1890f49aba39bp-2, 0x1.40ca39dec82a3p-2,
    0x1.0f09c67d323ap+0, 0x1.0c21beef9d699p-4, -0x1.249de8790b038p-1, -0x1.2375abac8c6abp+2,
    -0x1.e9262db7cd9eep+5, 0x1.10f139de6ee9p+6, 0x1.5d7ddbe593283p+11, 0x1.d688bc4ef53d6p+12,
    -0x1.bbf67befd9e64p+13, -0x1.bb6e296dc4136p+15,
};

// lgamma(2 + u) = u (1 + u) P(u) for |u| <= 1. Error 2^-56.2.
static const double LGAMMA[] = {
    0x1.b0ee6072093cep-2, -0x1.9ae6509ea109ep-4, 0x1.0e0c9df2935fbp-5, -0x1.95ce223a9d1edp-7,
    0x1.4797485392b63p-8, -0x1.145121f95ad5dp-9, 0x1.dfebcfa05561bp-11, -0x1.a96a40397800fp-12,
    0x1.7ed7301398022p-13, -0x1.5c86af5db19cbp-14, 0x1.402f80458704cp-15, -0x1.2851135699a0cp-16,
    0x1.13db5145c423dp-17, -0x1.0222d1e0e80dep-18, 0x1.e64a20268a434p-20, -0x1.cb44c4ce20de8p-21,
    0x1.a8b74e7e829f8p-22, -0x1.8fce7c3327ee6p-23, 0x1.c18aa3e712a21p-24, -0x1.be9a697b8e761p-25,
    0x1.795994895057cp-28, -0x1.c3b5813ae361dp-31, 0x1.1a7157a1c3487p-26, -0x1.32fd384f72c39p-27,
    -0x1.2e24000b10fdap-28, 0x1.52b45d156a864p-29, 0x1.b45a9ff600ac2p-30, -0x1.c1e635e9567f5p-31,
};

// gamma(x) = sqrt(2 pi / x) (x / e)^x exp(P(1 / x^2) / x) for x >= 3. Error 2^-61.0.
static const double STIRLING[] = {
    0x1.5555555555553p-4, -0x1.6c16c16c04afep-9, 0x1.a01a014cbb422p-11, -0x1.3813543dba043p-11,
    0x1.b9441e0e7a3a5p-11, -0x1.f556933849f8bp-10, 0x1.98feb01f29414p-8, -0x1.a23f858a46c7ep-6,
    0x1.bc165137a7286p-4, -0x1.8e1e6d23315c7p-2, 0x1.e65fea7ce70e5p-1, -0x1.1ff9521964f8ep+0,
};

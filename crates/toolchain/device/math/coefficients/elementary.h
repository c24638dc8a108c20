// Polynomials for the elementary functions, lowest degree first. A name that ends in f is for float.
//
// All in this folder are fitted alike, with mpmath: Lawson's iteration on Chebyshev nodes minimises
// the largest relative error of the left-hand side. The coefficients are then rounded one at a time,
// from the lowest, and the rest are refitted after each. The errors are those of the rounded sets.

// exp(r) = 1 + r + r^2 P(r) for |r| <= 0.3467. Error 2^-28.3 and 2^-57.9.
static const float EXPf[] = {
    0x1.fffffcp-2f, 0x1.555492p-3f, 0x1.5558aap-5f, 0x1.123988p-7f, 0x1.6a5414p-10f,
};
static const double EXP[] = {
    0x1.000000000000ap-1, 0x1.55555555555p-3, 0x1.55555555506a5p-5, 0x1.111111112638p-7,
    0x1.6c16c1847e869p-10, 0x1.a01a01327d16cp-13, 0x1.a01999468f29cp-16, 0x1.71df13466d98fp-19,
    0x1.28ae16060451dp-22, 0x1.ad9bdd368c2cfp-26,
};

// expm1(r) = r + r^2 P(r) for |r| <= 0.3467. Error 2^-30.5 and 2^-61.5.
static const float EXPM1f[] = {
    0x1p-1f, 0x1.555552p-3f, 0x1.5554eep-5f, 0x1.1115ecp-7f, 0x1.6d45c2p-10f, 0x1.9a183ep-13f,
};
static const double EXPM1[] = {
    0x1p-1, 0x1.5555555555559p-3, 0x1.555555555554dp-5, 0x1.111111110f654p-7, 0x1.6c16c16c1ab04p-10,
    0x1.a01a01b003fe9p-13, 0x1.a01a018e0bd17p-16, 0x1.71ddf80de5ad8p-19, 0x1.27e51342cd73dp-22,
    0x1.af5f2f4897b3fp-26, 0x1.1f1a25ddd58f9p-29,
};

// 2^r = 1 + r P(r) for |r| <= 1/2. Error 2^-27.9 and 2^-57.4.
static const float EXP2f[] = {
    0x1.62e43p-1f, 0x1.ebfbd6p-3f, 0x1.c6af76p-5f, 0x1.3b3208p-7f, 0x1.5f0b86p-10f, 0x1.3eb4ccp-13f,
};
static const double EXP2[] = {
    0x1.62e42fefa39efp-1, 0x1.ebfbdff82c5a4p-3, 0x1.c6b08d704a127p-5, 0x1.3b2ab6fba01b2p-7,
    0x1.5d87fe78a000ep-10, 0x1.4309130ebe986p-13, 0x1.ffcbfc5e6b6e8p-17, 0x1.62bfc7d7dd58ap-20,
    0x1.b525354648625p-24, 0x1.e61af3c6782c6p-28, 0x1.e9559781c685p-32,
};

// log(1 + t) = t + t^2 P(t) for sqrt(1/2) <= 1 + t <= sqrt(2). Error 2^-27.8.
static const float LOG1Pf[] = {
    -0x1.fffff8p-2f, 0x1.55555p-2f, -0x1.000432p-2f, 0x1.99a412p-3f, -0x1.5425b6p-3f,
    0x1.226ee4p-3f, -0x1.0f416cp-3f, 0x1.085a7ep-3f, -0x1.382be2p-4f,
};

// atanh(s) = s + s^3 P(s^2) for |s| <= 0.1716. Error 2^-30.2 and 2^-59.5.
static const float ATANHf[] = {
    0x1.55557ap-2f, 0x1.995ed2p-3f, 0x1.31e136p-3f,
};
static const double ATANH[] = {
    0x1.5555555555593p-2, 0x1.999999997fabdp-3, 0x1.24924942181afp-3, 0x1.c71c51eb1964dp-4,
    0x1.746644f5ee78ep-4, 0x1.39a1209a4e7cfp-4, 0x1.2f0b6c28efd5ap-4,
};

// atanh(s) = s + s^3 / 3 + s^5 P(s^2) for |s| <= 0.1716. Error 2^-66.3.
static const double ATANH_TAIL[] = {
    0x1.9999999999b31p-3, 0x1.2492492457b69p-3, 0x1.c71c722d94779p-4, 0x1.745ce9d2c779fp-4,
    0x1.3b1eef2a4ff8ep-4, 0x1.0f7f9ddceb7a7p-4, 0x1.0e4585aeb161ap-4,
};

// (1 + t)^(-1/3) = P(t) for sqrt(1/2) <= 1 + t <= sqrt(2). Error 2^-17.4 and 2^-17.4.
static const float RCBRTf[] = {
    0x1.00004p+0f, -0x1.554254p-2f, 0x1.c5d9cp-3f, -0x1.6816bcp-3f, 0x1.488084p-3f, -0x1.ba6af6p-4f,
};
static const double RCBRT[] = {
    0x1.0000407cdb14p+0, -0x1.5542561de72acp-2, 0x1.c5d91a2c8848cp-3, -0x1.6815b16fbeb87p-3,
    0x1.4886265f1d90ap-3, -0x1.ba817fb05c333p-4,
};

// sin(r) = r + r^3 P(r^2) for |r| <= 0.8. Error 2^-27.7 and 2^-57.6.
static const float SINf[] = {
    -0x1.555544p-3f, 0x1.1106bp-7f, -0x1.99106cp-13f,
};
static const double SIN[] = {
    -0x1.5555555555545p-3, 0x1.111111110f28p-7, -0x1.a01a019b51c8cp-13, 0x1.71de34d0d889bp-19,
    -0x1.ae5de3340d21ap-26, 0x1.5d6ceeb285f6ep-33,
};

// cos(r) = 1 + r^2 P(r^2) for |r| <= 0.8. Error 2^-32.6 and 2^-63.3.
static const float COSf[] = {
    -0x1p-1f, 0x1.555548p-5f, -0x1.6c0b08p-10f, 0x1.999a6cp-16f,
};
static const double COS[] = {
    -0x1p-1, 0x1.5555555555547p-5, -0x1.6c16c16c147ebp-10, 0x1.a01a019bcb605p-16,
    -0x1.27e4f7686129fp-22, 0x1.1ee980b876433p-29, -0x1.8f783bf83d746p-37,
};

// sin(pi r) = pi r + r^3 P(r^2) for |r| <= 1/4. Error 2^-33.2 and 2^-63.2.
static const float SINPIf[] = {
    -0x1.4abbcep+2f, 0x1.466b82p+1f, -0x1.32b45cp-1f, 0x1.465d3ep-4f,
};
static const double SINPI[] = {
    -0x1.4abbce625be53p+2, 0x1.466bc6775ab5dp+1, -0x1.32d2cce6362dp-1, 0x1.50783494fb91p-4,
    -0x1.e307604acdc51p-8, 0x1.e8fd553e8a7e6p-12, -0x1.7055b11aeb8b8p-16,
};

// cos(pi r) = 1 + r^2 P(r^2) for |r| <= 1/4. Error 2^-30.9 and 2^-61.2.
static const float COSPIf[] = {
    -0x1.3bd3ccp+2f, 0x1.03c1b6p+2f, -0x1.55b68cp+0f, 0x1.d62278p-3f,
};
static const double COSPI[] = {
    -0x1.3bd3cc9be45dep+2, 0x1.03c1f081b5a66p+2, -0x1.55d3c7e3c301ap+0, 0x1.e1f5067b5418dp-3,
    -0x1.a6d1e6f919cb7p-6, 0x1.f9c877f6c861ep-10, -0x1.b15c6db5276d1p-14,
};

// asin(s) = s + s^3 P(s^2) for |s| <= 1/2. Error 2^-27.6 and 2^-55.9.
static const float ASINf[] = {
    0x1.5555c8p-3f, 0x1.330206p-4f, 0x1.747b72p-5f, 0x1.8c415ap-6f, 0x1.5959aap-5f,
};
static const double ASIN[] = {
    0x1.555555555539p-3, 0x1.333333336e802p-4, 0x1.6db6db427b1c4p-5, 0x1.f1c72c38ac0e4p-6,
    0x1.6e89f448429f6p-6, 0x1.1c6be12491d53p-6, 0x1.c6fdcc0392ebp-7, 0x1.8ec2b788c84a5p-7,
    0x1.abd1b7807952ap-8, 0x1.3ff30c70de7fdp-6, -0x1.09d0a161b2009p-6, 0x1.056c8ff9dd193p-5,
};

// atan(t) = t + t^3 P(t^2) for |t| <= 1. Error 2^-25.8 and 2^-57.6.
static const float ATANf[] = {
    -0x1.5554dcp-2f, 0x1.9978eep-3f, -0x1.230abp-3f, 0x1.b4dfdcp-4f, -0x1.3553f6p-4f,
    0x1.61f768p-5f, -0x1.0c243p-6f, 0x1.7ec274p-9f,
};
static const double ATAN[] = {
    -0x1.5555555555526p-2, 0x1.99999999955b4p-3, -0x1.249249237f56cp-3, 0x1.c71c717fcef5fp-4,
    -0x1.745d11ae67c5ep-4, 0x1.3b13669968fe6p-4, -0x1.110e511fb413dp-4, 0x1.e1bba609e8e71p-5,
    -0x1.ae5e70df2f05dp-5, 0x1.82dad0b4cdad3p-5, -0x1.59a3ebdb9ee36p-5, 0x1.2c2e33497b73bp-5,
    -0x1.e9f983bc3a14ap-6, 0x1.683c191961af2p-6, -0x1.c78e74f45c7a9p-7, 0x1.d7b7305b70c93p-8,
    -0x1.7a37859b56488p-9, 0x1.b3f7c6e944fdep-11, -0x1.3f339fcd3fd72p-13, 0x1.bbe93d60df496p-17,
};

// sinh(x) = x + x^3 P(x^2) for |x| <= 1. Error 2^-25.3 and 2^-61.5.
static const float SINHf[] = {
    0x1.555598p-3f, 0x1.10f768p-7f, 0x1.ab3fdp-13f,
};
static const double SINH[] = {
    0x1.5555555555556p-3, 0x1.111111111103fp-7, 0x1.a01a01a031b1fp-13, 0x1.71de3a40377dcp-19,
    0x1.ae646b66196b4p-26, 0x1.6118d5fb0c00fp-33, 0x1.b53188507ff3ap-41,
};

// tanh(x) = x + x^3 P(x^2) for |x| <= 0.6 in float and 0.7 in double. Error 2^-28.4 and 2^-57.3.
static const float TANHf[] = {
    -0x1.55553ep-2f, 0x1.1109bep-3f, -0x1.b89abap-5f, 0x1.54c3c2p-6f, -0x1.828776p-8f,
};
static const double TANH[] = {
    -0x1.5555555555529p-2, 0x1.111111110e0a8p-3, -0x1.ba1ba1b7cca1p-5, 0x1.664f48116789fp-6,
    -0x1.226e2896c980bp-7, 0x1.d6d1f934c8e39p-9, -0x1.7d8c95486e763p-10, 0x1.3495beb6cabccp-11,
    -0x1.ec7e1cf6a51ccp-13, 0x1.71a01fc728eadp-14, -0x1.c620b4d7f38aap-16, 0x1.422873f191138p-18,
};
